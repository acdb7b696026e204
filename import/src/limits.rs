//! Bounds on the steps that can grow exponentially. Published grammars lie far below them.

const SIMPLER_PATTERNS: &str =
    "simplify the pattern, and write it in full in grammar.js afterwards";
const SIMPLER_LEXER: &str = "take some start conditions out, and write a scanner for them";
const SIMPLER_ACTIONS: &str = "move long macros and functions out of the Lex file";
const FEWER_CONFLICTS: &str = "settle conflicts in the original, or import a part with `--start`";

treewright_generator::define_limits! {
    NESTING = 64, "levels of nesting", "look for a definition that contains itself, or flatten it";
    ALTERNATIVE_LENGTH = 255, "symbols in one alternative", "move a part of it into a rule of its own";
    MACRO_SYMBOLS = 200_000, "symbols once macros are expanded", "look for a macro that uses itself with a larger argument";
    PATTERN_BYTES = 100_000, "bytes in a pattern once its definitions are expanded", SIMPLER_PATTERNS;
    NFA_STATES = 500_000, "steps in all patterns", SIMPLER_PATTERNS;
    DFA_STATES = 50_000, "lexer states", SIMPLER_PATTERNS;
    DFA_WORK = 200_000_000, "steps to build the lexer", SIMPLER_PATTERNS;
    CONDITIONS = 256, "start conditions", SIMPLER_LEXER;
    ACTION_WORK = 100_000, "steps to follow one action", SIMPLER_ACTIONS;
    CODE_WORK = 5_000_000, "steps to follow all actions", SIMPLER_ACTIONS;
    RUN_WORK = 20_000_000, "steps to turn start conditions into patterns", SIMPLER_LEXER;
    MODE_WORK = 20_000_000, "steps to follow start conditions through the rules", SIMPLER_LEXER;
    LR_STATES = 200_000, "parser states", FEWER_CONFLICTS;
    LR_TRANSITIONS = 4_000_000, "transitions in all the automata that are compared", FEWER_CONFLICTS;
    EXPANSION_STEPS = 20_000_000, "steps to spell out the empty and optional parts of rules", "move a run of optional parts into a rule of its own";
}
