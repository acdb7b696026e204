//! What each rule of the grammar means.

use std::collections::HashMap;
use std::rc::Rc;

use treewright::typed::{Failure, Site, TypedNode};

use crate::calculator::actions::{
    self, Actions, BinaryExpressionOperator, Expression, Statement, UnaryExpressionOperator,
};
use crate::calculator::nodes;

/// The language has no conditions, so a function that calls itself never ends.
const DEEPEST_CALL: usize = 64;

type Outcome<T> = Result<T, Failure<String>>;

#[derive(Default)]
pub struct Calculator {
    variables: HashMap<String, f64>,
    functions: HashMap<String, Rc<Function>>,
    /// The arguments of each call that is under way.
    calls: Vec<HashMap<String, f64>>,
}

struct Function {
    parameters: Vec<String>,
    body: String,
}

impl<'input> Actions<'input> for Calculator {
    type Error = String;

    type Program = Vec<f64>;
    type Statement = Option<f64>;
    type Assignment = ();
    type FunctionDefinition = ();
    type Parameters = Vec<&'input str>;
    type Expression = f64;
    type BinaryExpression = f64;
    type UnaryExpression = f64;
    type ParenthesizedExpression = f64;
    type Call = f64;
    type Arguments = Vec<f64>;
    type Number = f64;
    type Identifier = &'input str;

    fn program(&mut self, _: Site, statements: Vec<Option<f64>>) -> Outcome<Vec<f64>> {
        Ok(statements.into_iter().flatten().collect())
    }

    fn statement(&mut self, _: Site, child: Statement<'input, Self>) -> Outcome<Option<f64>> {
        Ok(match child {
            Statement::Expression(value) => Some(value),
            Statement::Assignment(()) | Statement::FunctionDefinition(()) => None,
        })
    }

    fn assignment(&mut self, _: Site, name: &str, value: f64) -> Outcome<()> {
        self.variables.insert(name.to_owned(), value);
        Ok(())
    }

    // The build script has made the body lazy, so it comes as a node.
    fn function_definition(
        &mut self,
        at: Site,
        name: &str,
        parameters: Vec<&str>,
        body: nodes::Expression,
    ) -> Outcome<()> {
        let function = Function {
            parameters: parameters.into_iter().map(str::to_owned).collect(),
            body: body.text(at.source()).to_owned(),
        };
        self.functions.insert(name.to_owned(), Rc::new(function));
        Ok(())
    }

    fn parameters(&mut self, _: Site, names: Vec<&'input str>) -> Outcome<Vec<&'input str>> {
        Ok(names)
    }

    fn expression(&mut self, at: Site, child: Expression<'input, Self>) -> Outcome<f64> {
        let value = match child {
            Expression::Identifier(name) => {
                let argument = self.calls.last().and_then(|arguments| arguments.get(name));
                let value = argument.or(self.variables.get(name));
                *value.ok_or_else(|| at.fail(format!("`{name}` has no value")))?
            }
            Expression::BinaryExpression(value)
            | Expression::UnaryExpression(value)
            | Expression::ParenthesizedExpression(value)
            | Expression::Call(value)
            | Expression::Number(value) => value,
        };
        match value.is_finite() {
            true => Ok(value),
            false => Err(at.fail("the result is not a finite number")),
        }
    }

    fn binary_expression(
        &mut self,
        at: Site,
        left: f64,
        operator: BinaryExpressionOperator,
        right: f64,
    ) -> Outcome<f64> {
        use BinaryExpressionOperator::{Caret, Dash, Percent, Plus, Slash, Star};
        match operator {
            Slash | Percent if right == 0.0 => {
                Err(at.field("right").unwrap_or(at).fail("division by zero"))
            }
            Plus => Ok(left + right),
            Dash => Ok(left - right),
            Star => Ok(left * right),
            Slash => Ok(left / right),
            Percent => Ok(left % right),
            Caret => Ok(left.powf(right)),
        }
    }

    fn unary_expression(
        &mut self,
        _: Site,
        operator: UnaryExpressionOperator,
        operand: f64,
    ) -> Outcome<f64> {
        Ok(match operator {
            UnaryExpressionOperator::Plus => operand,
            UnaryExpressionOperator::Dash => -operand,
        })
    }

    fn parenthesized_expression(&mut self, _: Site, inner: f64) -> Outcome<f64> {
        Ok(inner)
    }

    fn call(&mut self, at: Site, name: &str, arguments: Vec<f64>) -> Outcome<f64> {
        let result = match (self.functions.get(name).cloned(), name, &arguments[..]) {
            (Some(function), ..) if function.parameters.len() == arguments.len() => {
                self.apply(&function, arguments)
            }
            (None, "abs", [x]) => Ok(x.abs()),
            (None, "round", [x]) => Ok(x.round()),
            (None, "sqrt", [x]) => Ok(x.sqrt()),
            _ => Err(format!("no function `{name}` takes these arguments")),
        };
        result.map_err(|error| at.fail(error))
    }

    fn arguments(&mut self, _: Site, values: Vec<f64>) -> Outcome<Vec<f64>> {
        Ok(values)
    }

    fn number(&mut self, at: Site) -> Outcome<f64> {
        at.text().parse().map_err(|_| at.fail("not a number"))
    }

    fn identifier(&mut self, at: Site<'input, '_>) -> Outcome<&'input str> {
        Ok(at.text())
    }
}

impl Calculator {
    /// An error has no span, since the body's text is long gone from the screen.
    fn apply(&mut self, function: &Function, arguments: Vec<f64>) -> Result<f64, String> {
        if self.calls.len() == DEEPEST_CALL {
            return Err("the calls nest too deeply".to_owned());
        }
        let names = function.parameters.iter().cloned();
        self.calls.push(names.zip(arguments).collect());
        let values = actions::parse(self, &function.body);
        self.calls.pop();
        match values {
            Ok(values) => Ok(values[0]),
            Err(Failure::Action { error, .. }) => Err(error),
            Err(Failure::Syntax(error)) => Err(error.to_string()),
        }
    }
}
