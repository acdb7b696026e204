//! What the C library needs beyond the public API. It may change in any release.
//!
//! A C caller holds nodes as plain bytes, and may go on using them after it edits their tree. An
//! edit replaces blocks by copies with the same records in the same order, so a handle always names
//! the block *as it was parsed*. The tree keeps that first version beside the current one, and
//! handles are translated between the two. That makes ids last across edits, and however many edits
//! there are, no more than two versions are held.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "switches")]
pub use crate::fast_path::FastPath;
pub use crate::language::abi::view::LanguageView;
use crate::position::InputEdit;
use crate::position::{Extent, Position};
use crate::tree::block::Block;
use crate::tree::place::{Place, address};
use crate::tree::{Node, Tree};

/// A node without its tree: the `context` and `id` of a `TSNode`. The default is no node.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct NodeHandle {
    byte: u32,
    row: u32,
    column: u32,
    index: u16,
    pivot: u16,
    /// The block's address, plus the index in the high bits, in which no two blocks differ alone.
    id: *const Block,
}

impl NodeHandle {
    /// What one step of the index adds to an id.
    const INDEX_UNIT: usize = 1 << (usize::BITS - u16::BITS);

    /// Unique in its tree, given 64-bit pointers, and 0 only for no node.
    #[inline]
    pub fn id(self) -> usize {
        self.id.addr()
    }

    #[inline]
    fn new(place: Place<'_>) -> Self {
        Self {
            byte: place.byte,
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
    /// Worked out on first use, since most edited trees are only ever parsed again.
    twins: OnceLock<Twins>,
}

/// The blocks that edits have replaced, paired with their copies, by address.
#[derive(Default)]
struct Twins {
    /// With where the copy starts.
    copies: HashMap<usize, (Arc<Block>, Position)>,
    originals: HashMap<usize, Arc<Block>>,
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
        let earlier = self.edited.take();
        let parsed = earlier.map_or_else(|| self.tree.clone(), |edited| edited.parsed.clone());
        let twins = OnceLock::new();
        self.edited = Some(Arc::new(Edited { parsed, twins }));
        self.tree.edit(edit);
    }

    /// The handle of one of its nodes.
    #[inline]
    pub fn handle(&self, node: Node<'_>) -> NodeHandle {
        match &self.edited {
            None => NodeHandle::new(node.place),
            Some(edited) => NodeHandle::new(edited.to_original(&self.tree, node.place)),
        }
    }

    /// The node as it is now, but starting where the handle says.
    ///
    /// # Safety
    /// The handle must be that of a node, from this tree or a clone of it, edited or not.
    #[inline]
    pub unsafe fn node(&self, handle: NodeHandle) -> Node<'_> {
        let NodeHandle { row, column, .. } = handle;
        let offset = usize::from(handle.index) * NodeHandle::INDEX_UNIT;
        let mut place = Place {
            // SAFETY: this undoes `NodeHandle::new`, and gives a block of the tree as parsed, which
            // `self` keeps alive.
            block: unsafe { &*handle.id.wrapping_byte_sub(offset) },
            byte: handle.byte,
            point: Extent { row, column },
            index: handle.index,
            pivot: handle.pivot,
        };
        if let Some(edited) = &self.edited {
            place = edited.to_copy(&self.tree, place);
        }
        let inner = &self.tree.0;
        Node { inner, place }
    }
}

impl Edited {
    #[cold]
    fn to_original<'t>(&'t self, now: &Tree, place: Place<'t>) -> Place<'t> {
        match self.twins(now).originals.get(&address(place.block)) {
            Some(original) => moved_into(original, place),
            None => place,
        }
    }

    #[cold]
    fn to_copy<'t>(&'t self, now: &Tree, place: Place<'t>) -> Place<'t> {
        let Some((copy, start)) = self.twins(now).copies.get(&address(place.block)) else {
            return place;
        };
        let in_tree = Place::new(copy, *start).at(place.index());
        if in_tree.start() == place.start() {
            in_tree
        } else {
            moved_into(copy, place)
        }
    }

    fn twins(&self, now: &Tree) -> &Twins {
        self.twins.get_or_init(|| {
            let mut twins = Twins::default();
            let mut pending = vec![(&self.parsed.0.root, &now.0.root, Position::default())];
            while let Some((original, copy, start)) = pending.pop() {
                twins.originals.insert(address(copy), original.clone());
                twins
                    .copies
                    .insert(address(original), (copy.clone(), start));
                for (old, new) in original.links.iter().zip(&copy.links) {
                    if let (Some(old_block), Some(new_block)) = (&old.block, &new.block)
                        && !Arc::ptr_eq(old_block, new_block)
                    {
                        let link = Place::new(copy, start).at(new.record.into());
                        pending.push((old_block, new_block, link.start()));
                    }
                }
            }
            twins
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
