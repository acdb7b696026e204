//! What the C library, the bindings and the tests need beyond the public API. It may change in any release.
//!
//! A C caller holds nodes as plain bytes, and may go on using them after it edits their tree. An
//! edit replaces blocks by copies with the same records in the same order, so a handle always names
//! the block *as it was parsed*. The tree keeps that first version beside the current one, and
//! handles are translated between the two. That makes ids last across edits, and however many edits
//! there are, no more than two versions are held.

use std::collections::HashMap;
use std::num::NonZeroU16;
use std::sync::{Arc, OnceLock, Weak};

use smallvec::SmallVec;

#[cfg(feature = "switches")]
pub use crate::fast_path::FastPath;
use crate::ids::{FieldId, SymbolId};
use crate::language::Language;
use crate::language::abi::Compiled;
pub use crate::language::abi::view::LanguageView;
use crate::position::InputEdit;
use crate::position::{Extent, Position};
use crate::tree::block::Block;
use crate::tree::navigation::Among;
use crate::tree::place::{Place, address};
use crate::tree::record::NodeData;
use crate::tree::{Node, Tree};

/// A node without its tree: the `context` and `id` of a `TSNode`. The default is no node.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct NodeHandle {
    start_byte: u32,
    /// This and the next three are as in a `Place`.
    row: u32,
    column: u32,
    index: u16,
    pivot: u16,
    /// The block's address, plus the index in the high bits, in which no two blocks differ alone.
    id: *const Block,
}

// SAFETY: it is plain data until it is used with its tree, which threads can share.
unsafe impl Send for NodeHandle {}
// SAFETY: as above.
unsafe impl Sync for NodeHandle {}

impl NodeHandle {
    /// What one step of the index adds to an id.
    const INDEX_UNIT: usize = 1 << (usize::BITS - u16::BITS);

    /// Unique in its tree, given 64-bit pointers, and 0 only for no node.
    #[inline]
    pub fn id(self) -> usize {
        self.id.addr()
    }

    #[inline]
    pub fn start_byte(self) -> u32 {
        self.start_byte
    }

    /// The address of its record in the tree as parsed, and whether the records of that block hold the whole of
    /// their offsets. JavaScript reads records for itself.
    ///
    /// # Safety
    /// It must be the handle of a node whose tree is alive.
    #[inline]
    pub unsafe fn record(self) -> (usize, bool) {
        // SAFETY: passed on to the caller.
        let place = unsafe { self.place() };
        (place.id(), place.block.high_offsets.is_empty())
    }

    /// Moves it as [`Node::edit`] does. It needs no tree, since Tree-sitter's binding for Node.js passes none.
    ///
    /// # Safety
    /// It must be the handle of a node whose tree is alive.
    pub unsafe fn edit(&mut self, edit: &InputEdit) {
        // SAFETY: passed on to the caller.
        *self = Self::new(unsafe { self.place() }.edited(edit));
    }

    /// # Safety
    /// It must be the handle of a node whose tree is alive for `'t`.
    #[inline]
    unsafe fn place<'t>(self) -> Place<'t> {
        let Self {
            row,
            column,
            index,
            pivot,
            ..
        } = self;
        // SAFETY: this undoes `Self::new`, and gives a block of the tree as parsed.
        let block = unsafe {
            &*self
                .id
                .wrapping_byte_sub(usize::from(index) * Self::INDEX_UNIT)
        };
        let byte = self.start_byte.wrapping_sub(block.start(index.into()));
        Place {
            block,
            byte,
            point: Extent { row, column },
            index,
            pivot,
        }
    }

    #[cold]
    fn in_original(original: &Weak<Block>, place: Place<'_>) -> Self {
        let in_original = |original: Arc<Block>| Self::new(moved_into(&original, place));
        original.upgrade().map(in_original).unwrap_or_default()
    }

    #[inline]
    fn new(place: Place<'_>) -> Self {
        Self {
            start_byte: place.start_byte(),
            row: place.point.row,
            column: place.point.column,
            index: place.index,
            pivot: place.pivot,
            id: std::ptr::from_ref(place.block).wrapping_byte_add(place.index() * Self::INDEX_UNIT),
        }
    }
}

/// A tree whose nodes' handles stay valid when it is edited, and in its clones.
#[derive(Clone)]
pub struct HeldTree {
    tree: Tree,
    edited: Option<Arc<Edited>>,
}

struct Edited {
    parsed: Tree,
    /// Each copy with where it starts, by the address of its original. This is worked out only for a handle
    /// that is no longer where its node is.
    copies: OnceLock<HashMap<usize, (Arc<Block>, Position)>>,
}

impl HeldTree {
    pub fn new(tree: Tree) -> Self {
        Self { tree, edited: None }
    }

    #[inline]
    pub fn get(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub fn is_edited(&self) -> bool {
        self.edited.is_some()
    }

    pub fn edit(&mut self, edit: &InputEdit) {
        match self.edited.as_mut().and_then(Arc::get_mut) {
            Some(edited) => drop(edited.copies.take()),
            None => {
                let parsed = self
                    .edited
                    .as_ref()
                    .map_or(&self.tree, |it| &it.parsed)
                    .clone();
                let copies = OnceLock::new();
                self.edited = Some(Arc::new(Edited { parsed, copies }));
            }
        }
        self.tree.edit(edit);
    }

    /// The handle of one of its nodes.
    #[inline]
    pub fn handle(&self, node: Node<'_>) -> NodeHandle {
        match &node.place.block.original {
            None => NodeHandle::new(node.place),
            Some(original) => NodeHandle::in_original(original, node.place),
        }
    }

    /// The node as it is now, but starting where the handle says.
    ///
    /// # Safety
    /// The handle must be that of a node, from this tree or a clone of it, edited or not.
    #[inline]
    pub unsafe fn node(&self, handle: NodeHandle) -> Node<'_> {
        // SAFETY: `self` keeps the tree as parsed alive.
        let mut place = unsafe { handle.place() };
        if let Some(edited) = &self.edited {
            place = edited.to_copy(&self.tree, place);
        }
        let inner = &self.tree.0;
        Node { inner, place }
    }
}

impl Edited {
    #[cold]
    fn to_copy<'t>(&'t self, now: &'t Tree, place: Place<'t>) -> Place<'t> {
        let is_twin = |block: &Block| {
            let original = block
                .original
                .as_ref()
                .map_or(std::ptr::from_ref(block), Weak::as_ptr);
            std::ptr::eq(original, place.block)
        };
        let root = Place::new(&now.0.root, Position::default());
        let found = match is_twin(root.block) {
            true => Some(root),
            false => (root.link_to(place.start_byte(), place.block.height, &is_twin))
                .map(|link| link.inside(FieldId::NONE).first),
        };
        let known = || {
            let (copy, start) = self.copies(now).get(&address(place.block))?;
            Some(Place::new(copy, *start))
        };
        match found.or_else(known).map(|first| first.at(place.index())) {
            None => place,
            Some(twin) if std::ptr::eq(twin.block, place.block) => place,
            Some(twin) if twin.start() == place.start() => twin,
            Some(twin) => moved_into(twin.block, place),
        }
    }

    fn copies(&self, now: &Tree) -> &HashMap<usize, (Arc<Block>, Position)> {
        self.copies.get_or_init(|| {
            let mut copies = HashMap::new();
            let mut pending = vec![(&now.0.root, Position::default())];
            while let Some((block, start)) = pending.pop() {
                let Some(original) = &block.original else {
                    continue;
                };
                copies.insert(original.as_ptr().addr(), (block.clone(), start));
                let links = block
                    .links
                    .iter()
                    .map(|it| Place::new(block, start).at(it.record.into()));
                pending.extend(links.filter_map(|link| Some((link.linked()?, link.start()))));
            }
            copies
        })
    }
}

/// The same record of a twin block, starting where `place` does.
fn moved_into<'t>(block: &'t Block, place: Place<'_>) -> Place<'t> {
    let start = place.start();
    Place {
        block,
        byte: start.byte.wrapping_sub(block.start(place.index())),
        point: start.point,
        index: place.index,
        pivot: place.index,
    }
}

/// The symbol whose name is a node's [`kind`](Node::kind). Its [`kind_id`](Node::kind_id) can have
/// another name, where the grammar always aliases a token with the same text.
#[inline]
pub fn kind_symbol(node: &Node<'_>) -> u16 {
    node.data().kind.0
}

/// The [`kind_id`](Node::kind_id) of nodes with this [`kind_symbol`].
pub fn public_symbol(language: &Language, symbol: u16) -> u16 {
    language.grammar().kind(SymbolId(symbol)).public.0
}

/// The id of the field of a node's child, or of its named child, at an index. 0 is none.
#[inline]
pub fn field_of_child(node: &Node<'_>, index: u32, is_named: bool) -> u16 {
    let among = if is_named { Among::Named } else { Among::All };
    node.nth_child(index, among).map_or(0, |(_, field)| field.0)
}

/// True only for a node without children. It is quicker than counting them.
#[inline]
pub fn is_leaf(node: &Node<'_>) -> bool {
    node.data().size() == 0
}

/// Visits a node's children with their fields. Unlike a cursor, it allocates nothing for a short list.
#[inline(always)]
pub fn for_each_child<'t>(node: Node<'t>, mut visit: impl FnMut(Node<'t>, Option<NonZeroU16>)) {
    let (mut run, mut above) = (node.place.children(), SmallVec::<[_; 4]>::new());
    loop {
        let place = run.first;
        if place.index() >= run.end {
            let Some(rest) = above.pop() else { return };
            run = rest;
            continue;
        }
        run.first = place.at(place.block.after(place.index()));
        if !place.data().is_special() {
            let field = place.data().field(run.field);
            let id = NonZeroU16::new(field.0).filter(|_| field != NodeData::NO_FIELD);
            visit(node.at(place), id);
        } else if place.width() > 0 {
            let inside = place.inside(run.field);
            above.push(std::mem::replace(&mut run, inside));
        }
    }
}

/// The compiled parser of a language, unless that was made from tables or unloads its library when it is dropped.
#[inline]
pub fn view(language: &Language) -> Option<LanguageView> {
    language
        .compiled()
        .filter(|_| !language.has_owner())
        .map(Compiled::view)
}

/// Has a compiled lexer learnt from the first byte on, for tests with short texts. False if it cannot be.
pub fn learn_lexer(language: &Language) -> bool {
    crate::lex::learn_now(&language.grammar())
}
