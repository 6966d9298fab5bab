//! The work that `instructions.py` counts: `counted CASE ROUNDS` sets a case up, does that many
//! rounds of it, and prints how many rows, nodes or deals those had.

use freecell::env::{Batch, Outputs, Reset, Settings, Task};
use freecell::heuristic::{FromScratch, ValueNetwork};
use freecell::observe::{Canvas, View};
use freecell::search::{Algorithm, SearchOptions, Searcher};
use freecell::solver::{SolveOptions, Solver};
use freecell::{Action, Autoplay, Position, Rules};

const ENVS: usize = 256;

/// A reset, and then a step with sampled actions for each round.
fn steps(view: View, rounds: u64) -> u64 {
    let settings = Settings { view, ..Settings::default() };
    let mut batch = Batch::new(settings, ENVS, true, 0).expect("the settings are valid");
    let (mut floats, mut bytes) = (vec![0.0; ENVS * view.size()], vec![0; ENVS * view.size()]);
    let (mut masks, mut flags) = (vec![[0; Action::COUNT]; ENVS], [[0; ENVS]; 5]);
    let (mut rewards, mut origins, mut actions) = ([0.0; ENVS], [0; ENVS], [0; ENVS]);
    let mut run = |batch: &mut Batch, task: Task| {
        let [terminated, truncated, won, illegal, started] = &mut flags;
        let observations = match view {
            View::Features => Canvas::floats(&mut floats),
            _ => Canvas::bytes(view, &mut bytes),
        };
        let (masks, rewards, origins) = (&mut masks[..], &mut rewards, &mut origins);
        #[rustfmt::skip]
        let outputs = Outputs {
            observations, masks, rewards, terminated, truncated, won, illegal, started, origins,
        };
        batch.run(task, outputs).expect("the arrays fit");
    };
    run(&mut batch, Task::Reset(&vec![Some(Reset::default()); ENVS]));
    for _ in 0..rounds {
        batch.sample_actions(&mut actions).expect("the array fits");
        run(&mut batch, Task::Step(&actions));
    }
    rounds * ENVS as u64
}

/// A game of greedy play for each round.
fn learned(rounds: u64) -> u64 {
    let (method, autoplay) = (Algorithm::Greedy, Autoplay::Safe);
    let options = SearchOptions { method, autoplay, max_nodes: 300 };
    let scorer = FromScratch::new(ValueNetwork::learned().scorer(), 0.0);
    let mut searcher = Searcher::new(scorer, options);
    let deals = (0..rounds).map(|seed| Position::from_seed(Rules::STANDARD, seed));
    deals.map(|deal| searcher.search(&deal, &mut || false).nodes).sum()
}

/// One deal to warm up, and twenty for each round.
fn solver(rounds: u64) -> u64 {
    let mut solver = Solver::default();
    for seed in 0..=20 * rounds {
        solver.solve(&Position::from_seed(Rules::STANDARD, seed), &SolveOptions::default());
    }
    20 * rounds
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [case, rounds] = arguments.as_slice() else { panic!("the arguments are CASE ROUNDS") };
    let rounds = rounds.parse().expect("ROUNDS is a number");
    let units = match View::NAMED.iter().find(|named| named.0 == case) {
        Some(&(_, view)) => steps(view, rounds),
        None if case == "learned" => learned(rounds),
        None if case == "solver" => solver(rounds),
        None => panic!("CASE is an observation, learned or solver"),
    };
    println!("{units}");
}
