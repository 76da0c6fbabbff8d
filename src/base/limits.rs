//! The sizes past which a story is refused. `docs/language.md` lists them for writers.

/// Bytes in a story or a transcript.
pub const FILE_BYTES: usize = 16 << 20;
/// Levels of statements or parentheses inside one another, as written.
pub const NESTING: u32 = 100;
/// Levels once function calls and `enter` and `exit` hooks are followed.
pub const EXPANDED_NESTING: u32 = 300;
/// The largest number, and so the widest counter.
pub const NUMBER: i64 = 999_999_999_999;
/// Statements, operands, set members and commands once sets, loops and calls are expanded.
pub const EXPANSION: usize = 5_000_000;
/// The same, counting a hook again at every move that can run it.
pub const EXPANSION_WITH_HOOKS: usize = 30_000_000;
/// Values that are worked out one by one for a `*`, a `/` or a `%`.
pub const CASES: usize = 100_000;
/// Ways that luck can go in a `start` whose safety depends on that luck.
pub const START_OUTCOMES: usize = 100_000;
/// Runs, in one cascade, of the scripts that can wake one another in a circle.
pub const CASCADE: i64 = 100;
/// Plot points in a story.
pub const PLOT_POINTS: usize = 128;
/// Turns in the director's window.
pub const WINDOW: usize = 100;
/// Places and transitions in a Petri net.
pub const NET_NODES: usize = 5_000_000;
/// Shapes and lines in a picture that is laid out.
pub const PICTURE: usize = 1500;
/// Bytes of media in a report.
pub const MEDIA_BYTES: usize = 16 << 20;
/// Tokens in one place of an imported net, or on one arc.
pub const TOKENS: u64 = 999_999_999;
/// Errors reported in one run.
pub const ERRORS: usize = 30;

/// The largest number in an export for a planner or a model checker, which list every value.
pub const SOLVER_NUMBER: i64 = 1_000_000;

/// The turns that the counts in one transcript may stand for.
pub const REPEATS: usize = 10_000_000;

/// In the replay of a finding, a step that comes this often in a row is written once, with its count.
pub const REPEATS_WRITTEN_OUT: usize = 1_000;

/// Instructions in one turn of an ink story. A line of text is about two.
pub const INK_STEPS: usize = 5_000_000;
/// Functions and tunnels that an ink story is inside at once, over all its threads.
pub const INK_FRAMES: usize = 100_000;
/// Bytes in a string that an ink story builds.
pub const INK_STRING_BYTES: usize = 1 << 20;

/// The bytes in one request to the workbench, such as a picture that is added.
pub const WORKBENCH_REQUEST: usize = 16 << 20;
