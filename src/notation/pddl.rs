//! A position as a planning problem.
//!
//! The domain lets any card start an empty column. Where only kings may, the problem has no empty
//! columns to count: each column lies on a **base**, a card that never moves and that kings fit on.

use std::fmt::Write;

use crate::game::card::RANK_LETTERS;
use crate::{Card, EmptyColumn, Position, Rules, Setup, Suit, Supermoves};

/// The rules in typed STRIPS, one card at a time. They serve for every [`pddl_problem`].
pub const PDDL_DOMAIN: &str = include_str!("freecell.pddl");

/// A name must start with a letter, so the suit comes first. Rank 0 is an empty foundation.
fn name(suit: Suit, rank: u8) -> String {
    let rank = rank.checked_sub(1).map_or(b'0', |index| RANK_LETTERS[usize::from(index)]);
    format!("{}{}", suit.letter(), char::from(rank)).to_lowercase()
}

fn card_name(card: Card) -> String {
    name(card.suit(), card.rank() + 1)
}

/// The base of each column, if the rules need them.
fn bases(rules: Rules) -> Vec<String> {
    let numbers = (1..=rules.columns()).filter(|_| rules.empty_column() == EmptyColumn::Kings);
    numbers.map(|number| format!("base{number}")).collect()
}

/// No problem stands for a position under [`Supermoves::Unlimited`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a PDDL plan moves one card at a time, and cannot imitate unlimited supermoves")]
pub struct NoPddlProblem;

/// The problem for [`PDDL_DOMAIN`] that has a plan exactly when `position` can be won.
pub fn pddl_problem(position: &Position) -> Result<String, NoPddlProblem> {
    let rules = position.rules();
    if rules.supermoves() == Supermoves::Unlimited {
        return Err(NoPddlProblem);
    }
    let most = rules.cells().max(rules.columns());
    let cards = Suit::ALL.map(|suit| (0..=rules.ranks()).map(move |rank| name(suit, rank)));
    let counts = (0..=most).map(|count| format!("n{count}"));

    let mut text = String::from("(define (problem position)\n  (:domain freecell)\n  (:objects");
    let mut line = |words: Vec<String>| {
        if !words.is_empty() {
            write!(text, "\n    {}", words.join(" ")).expect("a string takes any text");
        }
    };
    cards.into_iter().for_each(|suit| line(suit.chain(["- card".into()]).collect()));
    line(bases(rules).into_iter().map(|base| base + " - card").collect());
    line(counts.chain(["- count)\n  (:init".into()]).collect());
    line((0..most).map(|count| format!("(one-more n{} n{count})", count + 1)).collect());
    fixed_facts(position).chain(changing_facts(position)).for_each(line);
    let goal = Suit::ALL.map(|suit| format!("(home {})", name(suit, rules.ranks())));
    Ok(format!("{text})\n  (:goal (and {})))\n", goal.join(" ")))
}

/// A line for each card in play: what it follows home, and what it fits on.
fn fixed_facts(position: &Position) -> impl Iterator<Item = Vec<String>> {
    let rules = position.rules();
    let in_play = rules.deck() - position.home();
    in_play.iter().map(move |card| {
        let follows = format!("(follows {} {})", card_name(card), name(card.suit(), card.rank()));
        let parents = in_play.iter().filter(|&parent| rules.build().fits(card, parent));
        let bases = bases(rules).into_iter().filter(|_| rules.starters().contains(card));
        let places = parents.map(card_name).chain(bases);
        let fits = places.map(|place| format!("(fits {} {place})", card_name(card)));
        [follows].into_iter().chain(fits).collect()
    })
}

/// Lines for the room, the foundations, the cells and each column.
fn changing_facts(position: &Position) -> impl Iterator<Item = Vec<String>> {
    let Setup { columns, cells, foundations, rules } = Setup::from(*position);
    let fact = |predicate: &str, name: &String| format!("({predicate} {name})");
    let mut bases = bases(rules).into_iter();
    let empty = if bases.len() == 0 { position.empty_columns() } else { 0 };
    let room = vec![
        format!("(free-cells n{})", position.free_cells()),
        format!("(empty-columns n{empty})"),
    ];
    let home = Suit::ALL.map(|suit| format!("(home {})", name(suit, foundations[suit as usize])));
    let cells = cells.iter().flatten().map(|&card| fact("in-cell", &card_name(card))).collect();
    let columns = columns.into_iter().map(move |cards| {
        let base = bases.next();
        let pile: Vec<_> = base.iter().cloned().chain(cards.into_iter().map(card_name)).collect();
        let on = |pair: &[String]| format!("(on {} {})", pair[1], pair[0]);
        let bottom = pile.first().filter(|_| base.is_none()).map(|name| fact("bottom", name));
        let exposed = pile.last().map(|name| fact("exposed", name));
        bottom.into_iter().chain(pile.windows(2).map(on)).chain(exposed).collect()
    });
    [room, home.into(), cells].into_iter().chain(columns)
}
