//! A switch for each fast path, so that tests can show that it changes nothing but the speed.
//!
//! Only the `switches` feature can turn one off. `docs/parser.md` has what each one gains.

/// A way to do faster what some other code does too.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum FastPath {
    StartTable,
    VectorScan,
    LearntLexer,
    KeywordFilter,
    KeywordCache,
    StackCursor,
    UnitChains,
    Prediction,
    PredictionCache,
    DeterministicReduce,
}

#[cfg(feature = "switches")]
thread_local! {
    /// A bit for each path that is off.
    static OFF: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

impl FastPath {
    #[inline(always)]
    pub(crate) fn is_on(self) -> bool {
        #[cfg(feature = "switches")]
        return OFF.get() >> self as u32 & 1 == 0;
        #[cfg(not(feature = "switches"))]
        true
    }
}

#[cfg(feature = "switches")]
impl FastPath {
    /// All of them.
    pub const ALL: [Self; 10] = [
        Self::StartTable,
        Self::VectorScan,
        Self::LearntLexer,
        Self::KeywordFilter,
        Self::KeywordCache,
        Self::StackCursor,
        Self::UnitChains,
        Self::Prediction,
        Self::PredictionCache,
        Self::DeterministicReduce,
    ];

    /// Turns these paths off for this thread, and all others on.
    pub fn turn_off(paths: &[Self]) {
        OFF.set(paths.iter().fold(0, |off, &path| off | 1 << path as u32));
    }
}
