//! Writes the surviving reading onto the flat stack, as the shifts and reductions that make it.

use treewright_tables::StateId;

use super::super::stack::{Frame, Stack, link_weight};
use super::raw::{NeedsShape, Raw, RawId, Raws, Shape};
use crate::language::{ERROR, HIDDEN_ERROR};
use crate::lex::{Lexer, Token, TokenSource};
use crate::tree::record::{Draft, Facts};

#[derive(Clone, Copy)]
enum Task {
    /// Build a node. In an error node, even an extra gets a frame, since it may come first or last.
    Build { raw: RawId, in_error: bool },
    /// Reduce the frames from `base` up to this node.
    Close {
        raw: RawId,
        base: usize,
        in_error: bool,
    },
    /// Join the top two frames, so that an error node with any number of children is packed as it
    /// grows.
    Join,
    /// The top frame is in this state.
    Enter(StateId),
}

#[derive(Default)]
pub(super) struct Replay {
    tasks: Vec<Task>,
    /// Usually the frames and gaps that the reading is built on come first, and stay where they
    /// are. This is how many frames and records have been passed so.
    in_place: Option<(usize, usize)>,
    /// Those that did not, with the slot and the index that the first ones had.
    frames: Vec<Frame>,
    log: Vec<Draft>,
    origin: (usize, usize),
}

impl Replay {
    pub fn clear(&mut self) {
        self.tasks.clear();
    }

    /// Puts a node before those queued so far. `state` is the one above it.
    pub fn queue(&mut self, raw: RawId, state: StateId) {
        self.tasks.extend([
            Task::Enter(state),
            Task::Build {
                raw,
                in_error: false,
            },
        ]);
    }

    /// Replaces all that is above the frame in `slot` by the queued nodes.
    ///
    /// Merging can make a reading that has one zero-width node twice. If that is a frame which has
    /// already been used up where it lay, the stack is spoilt, and the parse must start again.
    pub fn run(
        &mut self,
        raws: &Raws,
        slot: usize,
        stack: &mut Stack,
        lexer: &mut Lexer<'_>,
    ) -> Result<(), NeedsShape> {
        stack
            .floors
            .truncate(stack.floors.partition_point(|floor| floor.slot <= slot));
        self.in_place = Some((slot + 1, stack.frames[slot].last as usize));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Build { raw, in_error } => self.build(raws, raw, in_error, stack, lexer)?,
                Task::Enter(state) => {
                    let height = self.height(stack);
                    stack.frames[height - 1].state = state;
                }
                Task::Close {
                    raw,
                    base,
                    in_error,
                } => {
                    self.move_aside(stack);
                    close(&raws[raw], base, in_error, stack, lexer);
                }
                Task::Join => {
                    self.move_aside(stack);
                    let step = lexer.grammar.reduction(HIDDEN_ERROR, 0);
                    stack.reduce(lexer.grammar, step, stack.top_slot() - 1, 0);
                    pack_if_due(stack, lexer);
                }
            }
        }
        self.move_aside(stack);
        Ok(())
    }

    fn height(&self, stack: &Stack) -> usize {
        self.in_place
            .map_or(stack.frames.len(), |(frames, _)| frames)
    }

    /// Clears the stack above what has stayed in place.
    #[inline]
    fn move_aside(&mut self, stack: &mut Stack) {
        let Some((frames, records)) = self.in_place.take() else {
            return;
        };
        self.origin = (frames, records);
        self.frames.clear();
        self.frames.extend(stack.frames.drain(frames..));
        self.log.clear();
        self.log.extend(stack.log.drain(records..));
        stack.link_weight -= link_weight(&self.log);
        stack.watch = stack.watch.min(stack.top_slot());
    }

    fn build(
        &mut self,
        raws: &Raws,
        id: RawId,
        in_error: bool,
        stack: &mut Stack,
        lexer: &mut Lexer<'_>,
    ) -> Result<(), NeedsShape> {
        let raw = &raws[id];
        let is_in_gap = raw.is_extra && !in_error;
        match (raw.shape, &mut self.in_place) {
            (Shape::Branch { .. }, _) => {
                self.tasks.push(Task::Close {
                    raw: id,
                    base: self.height(stack),
                    in_error,
                });
                let in_error = raw.symbol >= HIDDEN_ERROR;
                for (index, &raw) in raws.children_of(id).iter().enumerate().rev() {
                    self.tasks
                        .extend((in_error && index > 0).then_some(Task::Join));
                    self.tasks.push(Task::Build { raw, in_error });
                }
                return Ok(());
            }
            (Shape::Frame(slot), Some((frames, records)))
                if slot as usize == *frames && stack.frames[*frames].first as usize == *records =>
            {
                (*frames, *records) = (*frames + 1, stack.frames[*frames].last as usize);
                return Ok(());
            }
            (Shape::Records { first, last }, Some((_, records)))
                if is_in_gap && first as usize == *records =>
            {
                *records = last as usize;
                return Ok(());
            }
            _ => self.move_aside(stack),
        }

        match raw.shape {
            Shape::Frame(slot) if (slot as usize) < self.origin.0 => {
                return Err(NeedsShape(raw.lead));
            }
            Shape::Records { first, .. } if (first as usize) < self.origin.1 => {
                return Err(NeedsShape(raw.lead));
            }
            Shape::Token(token) | Shape::Missing(token) => {
                let token = &raws.tokens[token as usize];
                let facts = leaf_facts(raw, token, lexer.grammar.kind(raw.symbol).visible);
                if is_in_gap {
                    stack.shift_extra(token, facts);
                } else {
                    stack.shift(token, 0, facts.unwrap_or_default(), facts.is_some());
                    stack.top_mut().flags = Frame::FORKED;
                }
                if facts.is_some_and(Facts::has_error) {
                    stack.watch_top();
                }
            }
            Shape::Frame(slot) => {
                let mut frame = self.frames[slot as usize - self.origin.0];
                if slot as usize != stack.frames.len() {
                    frame.flags &= !Frame::OPEN_RUN;
                }
                self.restore_frame(frame, stack);
            }
            Shape::Records { first, last } if is_in_gap => self.restore_records(first, last, stack),
            Shape::Records { first, last } => {
                // These may have come before the start of an open run, which is now in an ERROR.
                stack.top_mut().flags &= !Frame::OPEN_RUN;
                let frame = Frame {
                    first,
                    last,
                    limit: stack.log.len() as u32 + stack.link_weight + stack.block_weight,
                    symbol: HIDDEN_ERROR,
                    ..outline(raw)
                };
                self.restore_frame(frame, stack);
            }
            Shape::Branch { .. } => {}
        }
        if raw.has_error {
            stack.watch_top();
        }
        if is_in_gap {
            stack.pack_gap(lexer);
        }
        Ok(())
    }

    fn restore_records(&self, first: u32, last: u32, stack: &mut Stack) {
        let records = &self.log[first as usize - self.origin.1..last as usize - self.origin.1];
        stack.link_weight += link_weight(records);
        stack.log.extend_from_slice(records);
    }

    fn restore_frame(&self, frame: Frame, stack: &mut Stack) {
        let first = stack.log.len() as u32;
        self.restore_records(frame.first, frame.last, stack);
        let last = stack.log.len() as u32;
        let limit = frame
            .limit
            .min(last + stack.link_weight + stack.block_weight);
        stack.frames.push(Frame {
            first,
            last,
            limit,
            ..frame
        });
    }
}

/// A frame with a node's symbol and bounds.
fn outline(raw: &Raw) -> Frame {
    let Raw {
        symbol,
        lead,
        start,
        end,
        ..
    } = *raw;
    Frame {
        symbol,
        first_symbol: symbol,
        flags: Frame::FORKED,
        lead,
        start,
        first_end: start,
        end,
        ..Frame::default()
    }
}

fn leaf_facts(raw: &Raw, token: &Token, is_visible: bool) -> Option<Facts> {
    let facts = match (token.source, is_visible) {
        (TokenSource::Unrecognised(character), _) => Facts::unrecognised(character),
        (_, true) => Facts::token(token.symbol, token.state),
        (_, false) if raw.has_error => Facts::ghost(token.symbol),
        (_, false) => return None,
    };
    Some(facts.with_error(raw.has_error).with_extra(raw.is_extra))
}

fn close(raw: &Raw, base: usize, in_error: bool, stack: &mut Stack, lexer: &mut Lexer<'_>) {
    let Shape::Branch { production, .. } = raw.shape else {
        return;
    };
    let grammar = lexer.grammar;
    if base == stack.frames.len() {
        let (first, flags) = (stack.log.len() as u32, Frame::FORKED | Frame::CHILDLESS);
        let limit = first + stack.link_weight + stack.block_weight;
        stack.frames.push(Frame {
            first,
            last: first,
            limit,
            flags,
            ..outline(raw)
        });
    }
    stack.reduce(grammar, grammar.reduction(raw.symbol, production), base, 0);
    if raw.symbol == ERROR {
        let node = stack.top().last as usize - 1;
        stack.log[node].facts = stack.log[node].facts.with_error(true);
        stack.watch_top();
    } else {
        // The children of an ERROR were packed as they were joined. To seal them whole as well would nest them
        // one deeper each time that recovery absorbs it.
        pack_if_due(stack, lexer);
    }
    if raw.is_extra && in_error {
        stack.mark_top_extra(grammar);
    } else if raw.is_extra {
        stack.demote_top(grammar);
        stack.pack_gap(lexer);
    }
}

fn pack_if_due(stack: &mut Stack, lexer: &mut Lexer<'_>) {
    if stack.is_top_due() {
        stack.pack_top(lexer, None);
    }
}
