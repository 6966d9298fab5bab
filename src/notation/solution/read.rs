//! From a written solution to actions.

use super::Dialect;
use super::steps::{Step, read_steps};
use crate::game::spell_out;
use crate::notation::moves::write_move;
use crate::notation::words::Word;
use crate::notation::{ParseError, encoding};
use crate::{Action, Autoplay, Move, Position, Refusal, Setup, Slot, Target};

/// How many moves are tried in the search for counts that a text leaves out.
const MOST_TRIES: usize = 100_000;

/// The first written move that the rules forbid: its index among them, and the fault in words.
struct IllegalMove(usize, String);

/// Why text gave no actions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolutionError {
    /// The text is not a list of moves.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// One of its moves cannot be made. This says which, and why.
    #[error("{0}")]
    Illegal(String),
}

/// A solution that has been read and played through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenSolution {
    /// Its actions, with every move to a foundation spelled out.
    pub actions: Vec<Action>,
    /// Each written move, with the number of actions that come before it.
    pub moves: Vec<(Move, usize)>,
    /// The dialect in which it was read.
    pub dialect: Dialect,
    /// Whether the actions win. Legal text that does not is read too.
    pub wins: bool,
}

/// Reads a written solution, and checks each of its moves.
///
/// Without a dialect, this takes the first in which the text wins, or else the one in which it
/// gets furthest. A win may then also count on safe autoplay before its first move, as that of a
/// puzzle does.
pub fn read_solution(
    start: &Position,
    bytes: &[u8],
    dialect: Option<Dialect>,
) -> Result<WrittenSolution, SolutionError> {
    let text = encoding::text(bytes)?;
    let steps = read_steps(&text, start.rules());
    let steps = steps.map_err(|error| encoding::undecoded(&text).unwrap_or(error))?;
    let dialects = dialect.as_ref().map_or(&Dialect::ALL[..], std::slice::from_ref);
    let best = furthest(start, &steps, dialects);
    let is_won = best.as_ref().is_ok_and(|best| best.wins);
    if !is_won && dialect.is_none() && !steps.is_empty() {
        let puzzles = [Dialect::Standard, Dialect::Supermove].into_iter();
        let mut legal = puzzles.flat_map(|dialect| follow(start, Autoplay::Safe, &steps, dialect));
        if let Some(win) = legal.find(|solution| solution.wins) {
            return Ok(win);
        }
    }
    if best.is_err()
        && dialects.contains(&Dialect::FcSolve)
        && let Some(counted) = with_winning_counts(*start, &steps)
        && let Ok(win) = follow(start, Autoplay::Off, &counted, Dialect::FcSolve)
    {
        return Ok(win);
    }
    best.map_err(|IllegalMove(_, fault)| match with_other_cells(start) {
        Some((other, cells)) if furthest(&other, &steps, dialects).is_ok() => {
            SolutionError::Illegal(format!(
                "{fault}; it would be legal in PySolFC and Freecell Solver, which deal to cells \
                 {cells}: give their board"
            ))
        }
        _ => SolutionError::Illegal(fault),
    })
}

/// A deal of Eight Off or Seahaven Towers with its cells as other programs fill them, and their names.
fn with_other_cells(start: &Position) -> Option<(Position, &'static str)> {
    let setup = Setup::from(*start);
    let (cells, names) = match setup.cells[..] {
        [a, b, c, d @ Some(_), None, None, None, None] => {
            (vec![a, None, b, None, c, None, d], "a, c, e and g")
        }
        [a, b @ Some(_), None, None] if setup.rules.filled_cells() == 2 => {
            (vec![None, a, b], "b and c")
        }
        _ => return None,
    };
    Some((Setup { cells, ..setup }.try_into().ok()?, names))
}

/// The steps in the first of the dialects in which they win, or else get furthest.
fn furthest(
    start: &Position,
    steps: &[(Step, Word)],
    dialects: &[Dialect],
) -> Result<WrittenSolution, IllegalMove> {
    let readings = dialects.iter().map(|&dialect| follow(start, Autoplay::Off, steps, dialect));
    // Of equals, the last is the maximum.
    let best = readings.rev().max_by_key(|reading| match reading {
        Ok(solution) => (steps.len(), solution.wins),
        Err(IllegalMove(index, _)) => (*index, false),
    });
    best.expect("there is a dialect")
}

/// Plays the steps, after the autoplay that comes `before` the first.
fn follow(
    start: &Position,
    before: Autoplay,
    steps: &[(Step, Word)],
    dialect: Dialect,
) -> Result<WrittenSolution, IllegalMove> {
    let (mut actions, mut position) = collect(start, before);
    let mut moves = Vec::with_capacity(steps.len());
    for (index, &(step, Word { line, column, .. })) in steps.iter().enumerate() {
        let (written, played) =
            play(&mut position, step, dialect).map_err(|(written, reason)| {
                let place = format!("{} at line {line}, column {column}", write_move(written));
                let fault = format!("is illegal in the {} dialect: {reason}", dialect.name());
                IllegalMove(index, format!("move {} ({place}) {fault}", index + 1))
            })?;
        moves.push((written, actions.len()));
        actions.extend(played);
    }
    Ok(WrittenSolution { actions, moves, dialect, wins: position.is_won() })
}

fn collect(position: &Position, autoplay: Autoplay) -> (Vec<Action>, Position) {
    spell_out(position, &[], autoplay).expect("autoplay's moves are legal")
}

/// Plays a step and the dialect's autoplay, and gives the step's slots and the actions.
fn play(
    position: &mut Position,
    step: Step,
    dialect: Dialect,
) -> Result<(Move, Vec<Action>), (Move, Refusal)> {
    let written = slots(position, step)?;
    let count = written.count.or_else(|| dialect.implied_count(position, written));
    let legal = position.legal_actions();
    let action = position.play_move(Move { count, ..written }).map_err(|why| (written, why))?;
    let mut actions;
    (actions, *position) = collect(position, dialect.autoplay());
    // A move that only changes slots is no action.
    if legal.contains(action) {
        actions.insert(0, action);
    }
    Ok((written, actions))
}

/// The move that a step stands for. If it names a card that cannot go, the move comes as near as
/// slots can.
fn slots(position: &Position, step: Step) -> Result<Move, (Move, Refusal)> {
    let slot_of = |card| position.slot_of(card).unwrap_or(Slot::Foundation);
    let towards = |card, to| Move { from: slot_of(card), to, count: None };
    let first_free = |slot: fn(u8) -> Slot| {
        let mut slots = (0..).map(slot).take_while(|&slot| position.has_slot(slot));
        slots.find(|&slot| position.top_of(slot).is_none()).unwrap_or(slot(0))
    };
    let (action, to) = match step {
        Step::Slots(written) => return Ok(written),
        Step::Onto(card, parent) => {
            let (build, to) = (position.rules().build(), slot_of(parent));
            let misfit = (towards(card, to), Refusal::DoesNotFit { card, parent, build });
            (build.action_onto(card, parent).ok_or(misfit)?, to)
        }
        Step::To(card, target @ Target::Cell) => (Action { card, target }, first_free(Slot::Cell)),
        Step::To(card, Target::Foundation) => (Action::home(card), Slot::Foundation),
        Step::To(card, target) => (Action { card, target }, first_free(Slot::Column)),
    };
    let written = towards(action.card, to);
    match position.check(action) {
        Ok(()) | Err(Refusal::ChangesNothing(_)) => {
            Ok(Move { count: Some(position.cards_covering(action.card) + 1), ..written })
        }
        Err(reason) => Err((written, reason)),
    }
}

/// Freecell Solver's `-sn` does not say how many cards go to an empty column. This looks for counts
/// that win, depth first: a wrong one soon makes a later move illegal.
fn with_winning_counts(start: Position, steps: &[(Step, Word)]) -> Option<Vec<(Step, Word)>> {
    let mut counted = steps.to_vec();
    // A position, the number of steps that led to it, and the count to try next.
    let mut pending = vec![(start, 0, 1)];
    for _ in 0..MOST_TRIES {
        let (mut position, done, count) = pending.pop()?;
        let mut written = match steps.get(done) {
            Some(&(Step::Slots(written), _)) => written,
            None if position.is_won() => return Some(counted),
            _ => continue,
        };
        if let (None, Some(most)) =
            (written.count, Dialect::Supermove.implied_count(&position, written))
        {
            pending.extend((count < most).then_some((position, done, count + 1)));
            written.count = Some(count);
        }
        counted[done].0 = Step::Slots(written);
        if play(&mut position, counted[done].0, Dialect::FcSolve).is_ok() {
            pending.push((position, done + 1, 1));
        }
    }
    None
}
