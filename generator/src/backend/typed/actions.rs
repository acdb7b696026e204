//! The module `actions`: the trait that users implement, and the machine that calls it.
//!
//! The runtime walks the tree. The machine's `Frame` has a variant for each kind, with a place for
//! each slot, and its `Value` one for each kind's value. A `take_` function turns a `Value` into
//! what a slot holds, by way of the actions of any supertypes between the two.

use super::emit;
use super::model::{Form, Kind, Model, Quantity, Slot, Variant, pattern};
use super::names::{Identifiers, code};
use super::nodes::{ATTRIBUTES, accessor, literal, node_type};

/// The generic parameters of whatever holds values.
const GENERICS: &str = "<'input, A: Actions<'input>>";

pub(super) fn module(model: &Model<'_>) -> String {
    let kinds = model.typed_kinds().filter(|kind| kind.is_evaluated);
    let mut writer = Writer {
        model,
        kinds: kinds.collect(),
        out: format!(
            "
/// Semantic actions, which work out a value for each node from those of its children.
{ATTRIBUTES}
#[allow(missing_debug_implementations, non_camel_case_types, non_snake_case, unused_variables)]
pub mod actions {{
    use super::{{nodes, typed}};
"
        ),
    };
    writer.entry_point();
    writer.actions_trait();
    writer.enums();
    writer.machine();
    writer.out + "}\n"
}

fn result(value: &str, actions: &str) -> String {
    format!("core::result::Result<{value}, typed::Failure<{actions}::Error>>")
}

fn wrapped(quantity: Quantity, value: &str) -> String {
    match quantity {
        Quantity::One => value.to_owned(),
        Quantity::Optional => format!("core::option::Option<{value}>"),
        Quantity::Many => format!("std::vec::Vec<{value}>"),
    }
}

/// The slots whose values a frame collects.
fn eager(kind: &Kind) -> impl Iterator<Item = &Slot> {
    kind.slots.iter().filter(|slot| !slot.is_lazy)
}

struct Writer<'m> {
    model: &'m Model<'m>,
    kinds: Vec<&'m Kind>,
    out: String,
}

impl<'m> Writer<'m> {
    fn holds_values(&self, kind: &Kind) -> bool {
        let mut members = kind.members.iter();
        members.any(|&at| self.model.kinds[at].form != Form::Token)
    }

    /// The enum of a supertype's or a choice's members, in the module at `path`.
    fn enum_type(&self, kind: &Kind, path: &str, actions: &str) -> String {
        match self.holds_values(kind) {
            true => format!("{path}::{}<'input, {actions}>", kind.type_name),
            false => format!("{path}::{}", kind.type_name),
        }
    }

    fn value_type(&self, kind: &Kind, path: &str, actions: &str) -> String {
        match kind.form {
            Form::Token => "&'input str".to_owned(),
            Form::Choice => self.enum_type(kind, path, actions),
            Form::Named | Form::Supertype => format!("{actions}::{}", kind.type_name),
        }
    }

    fn of_form(&self, forms: &[Form]) -> Vec<&'m Kind> {
        let kinds = self.kinds.iter().copied();
        kinds.filter(|kind| forms.contains(&kind.form)).collect()
    }

    fn entry_point(&mut self) {
        let Some(root) = self.model.root.map(|at| &self.model.kinds[at]) else {
            return;
        };
        let returned = result(&self.value_type(root, "self", "A"), "A");
        emit!(
            self.out,
            "
    /// Parses a text and evaluates it. If it has a syntax error, no action is run.
    pub fn parse{GENERICS}(actions: &mut A, text: &'input str) -> {returned} {{
        let tree = nodes::parse(text)?;
        nodes::root(&tree)?.evaluate(actions, text)
    }}"
        );
    }

    fn actions_trait(&mut self) {
        let kinds = self.of_form(&[Form::Named, Form::Supertype]);
        emit!(
            self.out,
            "
    /// A type and a method for each rule. A method is called after those of the node's children,
    /// with their values in the order in which the rule first mentions them.
    pub trait Actions<'input>: core::marker::Sized {{
        /// What an action can fail with.
        type Error;"
        );
        for kind in &kinds {
            emit!(self.out, "        /// The value of {}.", code(&kind.name));
            emit!(self.out, "        type {};", kind.type_name);
        }
        emit!(
            self.out,
            "
        /// Called for each node before its children are evaluated, as for opening a scope.
        fn enter(&mut self, at: typed::Site<'input, '_>) -> {} {{
            Ok(())
        }}",
            result("()", "Self")
        );
        for kind in kinds {
            let (site, parameters) = self.parameters(kind);
            let (method, name) = (&kind.method, code(&kind.name));
            let returned = result(&self.value_type(kind, "self", "Self"), "Self");
            emit!(self.out, "\n        /// The action for {name}.");
            emit!(
                self.out,
                "        fn {method}(&mut self, {site}: typed::Site<'input, '_>{parameters}) -> {returned};"
            );
        }
        emit!(self.out, "    }}");
    }

    /// The name of an action's site, and the parameters after it.
    fn parameters(&self, kind: &Kind) -> (String, String) {
        if kind.form == Form::Supertype {
            let child = self.enum_type(kind, "self", "Self");
            return ("at".to_owned(), format!(", child: {child}"));
        }
        let parameter = |slot: &Slot| {
            let child = &self.model.kinds[slot.kind];
            let its_type = match slot.is_lazy {
                true => wrapped(slot.quantity, &node_type(child, "nodes::", "'_")),
                false => wrapped(slot.quantity, &self.value_type(child, "self", "Self")),
            };
            format!(", {}: {its_type}", slot.method)
        };
        let names = Vec::from_iter(kind.slots.iter().map(|slot| &*slot.method));
        let site = Identifiers::reserving(&names).claim("at");
        (site, kind.slots.iter().map(parameter).collect())
    }

    fn enums(&mut self) {
        for kind in self.of_form(&[Form::Supertype, Form::Choice]) {
            let type_name = &kind.type_name;
            emit!(
                self.out,
                "\n    /// Which alternative {} is.",
                code(&kind.name)
            );
            if self.holds_values(kind) {
                emit!(self.out, "    pub enum {type_name}{GENERICS} {{");
            } else {
                emit!(
                    self.out,
                    "    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]"
                );
                emit!(self.out, "    pub enum {type_name} {{");
            }
            for Variant { name, kind, .. } in self.model.variants(kind) {
                emit!(self.out, "        /// {}", code(&kind.name));
                match kind.form {
                    Form::Token => emit!(self.out, "        {name},"),
                    _ => emit!(self.out, "        {name}(A::{}),", kind.type_name),
                }
            }
            emit!(self.out, "    }}");
        }
    }

    fn machine(&mut self) {
        let (mut frames, mut values) = (String::new(), String::new());
        let mut arms: [String; 4] = Default::default();
        for kind in self.of_form(&[Form::Named]) {
            let place = |slot: &Slot| {
                let value = self.value_type(&self.model.kinds[slot.kind], "super", "A");
                match slot.quantity {
                    Quantity::Many => wrapped(Quantity::Many, &value),
                    _ => wrapped(Quantity::Optional, &value),
                }
            };
            let (name, places) = (&kind.type_name, Vec::from_iter(eager(kind).map(place)));
            emit!(frames, "            {name}({}),", places.join(", "));
            emit!(values, "            {name}(A::{name}),");
            self.add_arms(kind, &mut arms);
        }
        let [open, wants, give, close] = arms;
        let functions = String::from_iter(self.kinds.iter().map(|kind| self.functions(kind)));
        emit!(
            self.out,
            "
    mod machine {{
        use super::{{Actions, nodes, typed}};
        use super::typed::{{Failure, Site, v1}};

        enum Frame{GENERICS} {{
            _Token(core::marker::PhantomData<(&'input (), A)>),
{frames}        }}

        enum Value{GENERICS} {{
            _Token(core::marker::PhantomData<(&'input (), A)>),
{values}        }}

        struct Machine<'a, A>(&'a mut A);

        impl<'input, 'tree, A: Actions<'input>> v1::Machine<'input, 'tree> for Machine<'_, A> {{
            type Frame = Frame<'input, A>;
            type Value = Value<'input, A>;
            type Error = A::Error;

            fn open(&mut self, at: Site<'input, 'tree>) -> Result<Self::Frame, Failure<A::Error>> {{
                let frame = match at.node().kind_id() {{
{open}                    _ => return Ok(Frame::_Token(core::marker::PhantomData)),
                }};
                <A as Actions<'input>>::enter(self.0, at).map(|()| frame)
            }}

            fn wants(frame: &Self::Frame, slot: u16) -> bool {{
                match (frame, slot) {{
{wants}                    _ => false,
                }}
            }}

            fn give(&mut self, frame: &mut Self::Frame, slot: u16, at: Site<'input, 'tree>, value: Self::Value) -> Result<(), Failure<A::Error>> {{
                match (frame, slot) {{
{give}                    _ => {{}}
                }}
                Ok(())
            }}

            fn close(&mut self, frame: Self::Frame, at: Site<'input, 'tree>) -> Result<Self::Value, Failure<A::Error>> {{
                match frame {{
{close}                    Frame::_Token(none) => Ok(Value::_Token(none)),
                }}
            }}
        }}
{functions}    }}"
        );
    }

    /// Adds a kind to the `match` of each of the machine's methods.
    fn add_arms(&self, kind: &Kind, [open, wants, give, close]: &mut [String; 4]) {
        const INDENT: &str = "                    ";
        let (name, count) = (&kind.type_name, eager(kind).count());
        let empty = |slot: &Slot| match slot.quantity {
            Quantity::Many => "Vec::new()",
            _ => "None",
        };
        let (ids, places) = (pattern(&kind.ids), Vec::from_iter(eager(kind).map(empty)));
        emit!(
            open,
            "{INDENT}{ids} => Frame::{name}({}),",
            places.join(", ")
        );

        for (position, slot) in eager(kind).enumerate() {
            let Some(id) = slot.id else { continue };
            let value = take(&self.model.kinds[slot.kind], "self.0");
            let keep = match slot.quantity {
                Quantity::Many => format!("place.push({value})"),
                _ => format!("v1::put(place, {value}, at)?"),
            };
            let before = "_, ".repeat(position);
            emit!(wants, "{INDENT}(Frame::{name}(..), {id}) => true,");
            emit!(
                give,
                "{INDENT}(Frame::{name}({before}place, ..), {id}) => {keep},"
            );
        }

        let places = Vec::from_iter((0..count).map(|position| format!("v{position}")));
        let (mut arguments, mut unused) = (String::new(), places.iter());
        for slot in &kind.slots {
            let place = if slot.is_lazy { None } else { unused.next() };
            let argument = match (place, slot.quantity) {
                (Some(place), Quantity::One) => {
                    format!("v1::required({place}, at, {})?", literal(slot.name()))
                }
                (Some(place), _) => place.clone(),
                (None, _) if slot.quantity == Quantity::Many => {
                    accessor(slot, "at.node()") + ".collect::<Result<_, _>>()?"
                }
                (None, _) => accessor(slot, "at.node()") + "?",
            };
            arguments += &format!(", {argument}");
        }
        emit!(
            close,
            "{INDENT}Frame::{name}({}) => {}(self.0, at{arguments}).map(Value::{name}),",
            places.join(", "),
            action(kind)
        );
    }

    /// A kind's `take_` function, and the `evaluate` method of its nodes.
    fn functions(&self, kind: &Kind) -> String {
        let (name, expected) = (&kind.type_name, literal(&kind.name));
        let refusal = format!("Err(v1::misplaced(at, {expected}).into())");
        let body = if kind.form == Form::Named {
            format!("match value {{ Value::{name}(value) => Ok(value), _ => {refusal} }}")
        } else {
            let mut body = "let child = match at.node().kind_id() {\n".to_owned();
            for variant in self.model.variants(kind) {
                let value = match variant.kind.form {
                    Form::Token => String::new(),
                    _ => format!("({})", take(variant.kind, "actions")),
                };
                let (ids, variant) = (pattern(&variant.ids), variant.name);
                emit!(
                    body,
                    "                {ids} => super::{name}::{variant}{value},"
                );
            }
            emit!(
                body,
                "                _ => return {refusal},\n            }};"
            );
            match kind.form {
                Form::Supertype => {
                    format!("{body}            {}(actions, at, child)", action(kind))
                }
                _ => format!("{body}            Ok(child)"),
            }
        };
        let value = self.value_type(kind, "super", "A");
        format!(
            "
        fn take_{name}{GENERICS}(actions: &mut A, at: Site<'input, '_>, value: Value<'input, A>) -> Result<{value}, Failure<A::Error>> {{
            {body}
        }}

        impl nodes::{name}<'_> {{
            /// Runs the actions on this node. `source` is the whole text that was parsed.
            pub fn evaluate{GENERICS}(self, actions: &mut A, source: &'input str) -> Result<{value}, typed::Failure<A::Error>> {{
                let (at, value) = v1::run(&mut Machine(actions), *self, source)?;
                take_{name}(actions, at, value)
            }}
        }}
"
        )
    }
}

/// The path of a kind's action, in full, since a rule may be called `clone` or `into`.
fn action(kind: &Kind) -> String {
    format!("<A as Actions<'input>>::{}", kind.method)
}

/// The expression that turns `value` into that of a kind.
fn take(kind: &Kind, actions: &str) -> String {
    match kind.form {
        Form::Token => "at.text()".to_owned(),
        _ => format!("take_{}({actions}, at, value)?", kind.type_name),
    }
}
