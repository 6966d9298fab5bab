//! Seeded fuzzing of the board and solution readers. `FREECELL_FUZZ_CASES` makes it longer.

use std::fs;

use freecell::notation::{
    BoardError, Dialect, Layout, SolutionError, read_board, read_solution, write_solution,
};
use freecell::{Action, Build, EmptyColumn, Position, Rules, Supermoves};
use rand::Rng;
use rand_pcg::Pcg64;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", "    ", "\t", ",", ";", "|", ":", "-", "*", "**", ".", "#", "\n", "\n\n", "\r", "\r\n",
    "\0", "\u{a0}", "\u{feff}", "\u{fe0f}", "\u{2028}", "é", "♠", "♡", "🂬", "🃞", "１", "[", "[  ]",
    "]", "\"", "=\"", "<b>", "<", ">", "&#", "&#x2660;", "&#91;", "&nbsp;", "\x1b[", "\x1b[0m",
    "```", "---", "0", "1", "10", "13", "255", "256", "AS", "10h", "H-", "S-K", "FC:", "Freecells:",
    "Free ", "Foundations:", "Column ", "col1", "Row ", "empty", "1 2 3 4 5 6 7 8\n", "1 2 3 4\n",
    "a b c d h h h h\n", "h h h h\n", "h", "a", "m", "v", "v0", "vff", "Move", "This scan generated",
    "{\"", "}", "null", " of ", "F1:", "O255:", "C1:", "cascade:", "D0", " to temp\n", "AS out\n",
    "H-0 C-0 D-0 S-0\n --  --  --  -- \n", "H-0 C-0 D-0 S-0\n --  --  --  --  --  --  --  -- \n",
];

struct Fuzzer(Pcg64);

impl Fuzzer {
    fn new() -> Self {
        Self(Pcg64::new(617, 0))
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn rules(&mut self) -> Rules {
        let sizes = [self.below(11), 4 + self.below(7), 1 + self.below(13)];
        let rules = Rules::new(sizes[0] as u8, sizes[1] as u8, sizes[2] as u8).unwrap();
        let filled = self.below(1 + sizes[0].min(4 * sizes[2])) * self.below(2);
        let supermoves = [Supermoves::Capacity, Supermoves::Off, Supermoves::Unlimited];
        (rules.with_filled_cells(filled as u8).unwrap())
            .with_build([Build::Alternate, Build::Suit][self.below(2)])
            .with_empty_column([EmptyColumn::Any, EmptyColumn::Kings][self.below(2)])
            .with_supermoves(supermoves[self.below(3)])
    }

    /// Random legal actions from `position`, which ends up after them.
    fn wander(&mut self, position: &mut Position) -> Vec<Action> {
        let steps = (0..self.below(60)).map_while(|_| {
            let legal = position.legal_actions();
            let action = legal.nth(self.below(legal.len().max(1) as usize) as u32)?;
            position.play(action).unwrap();
            Some(action)
        });
        steps.collect()
    }

    fn mutate(&mut self, text: &[u8]) -> Vec<u8> {
        let mut bytes = text.to_vec();
        for _ in 0..1 << self.below(4) {
            let start = self.below(bytes.len() + 1);
            let longest = if self.below(4) == 0 { 80 } else { 4 };
            let end = bytes.len().min(start + self.below(longest));
            let piece = PIECES[self.below(PIECES.len())].as_bytes();
            match self.below(7) {
                0 | 1 => drop(bytes.splice(start..start, piece.iter().copied())),
                2 => drop(bytes.splice(start..end, piece.iter().copied())),
                3 => drop(bytes.drain(start..end)),
                4 => drop(bytes.splice(start..end, [self.below(256) as u8])),
                5 => {
                    let (copy, to) = (bytes[start..end].to_vec(), self.below(bytes.len() + 1));
                    bytes.splice(to..to, copy);
                }
                _ if bytes.len() < 2000 => {
                    let old = b" \n:-"[self.below(4)];
                    bytes = bytes.split(|&byte| byte == old).collect::<Vec<_>>().join(piece);
                }
                _ => {}
            }
        }
        bytes
    }
}

fn cases() -> usize {
    std::env::var("FREECELL_FUZZ_CASES").map_or(10_000, |cases| cases.parse().unwrap())
}

fn samples() -> Vec<Vec<u8>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
    let kinds = "boards/fresh boards/midgame boards/refused \
                 inputs/fresh inputs/midgame inputs/never-misread inputs/spacing"
        .split(' ');
    let files = kinds.flat_map(|kind| fs::read_dir(format!("{folder}/{kind}")).unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn assert_one_line(message: &str) {
    assert!(message.len() < 500 && !message.contains(char::is_control), "{message:?}");
}

#[test]
fn any_bytes_give_a_position_or_a_short_error() {
    let (mut fuzzer, samples, mut accepted) = (Fuzzer::new(), samples(), 0);
    for seed in 0..cases() {
        let mut rules = if fuzzer.below(4) == 0 { fuzzer.rules() } else { Rules::STANDARD };
        let original = if fuzzer.below(3) == 0 {
            rules = fuzzer.rules();
            let mut position = Position::from_seed(rules, seed as u64);
            fuzzer.wander(&mut position);
            position.to_string().replace("\n:", ["\n:", "\n"][seed % 2]).into_bytes()
        } else {
            samples[fuzzer.below(samples.len())].clone()
        };
        let bytes = fuzzer.mutate(&original);
        let layout = [Layout::Rows, Layout::Columns, Layout::Screen].get(fuzzer.below(6)).copied();
        match read_board(&bytes, rules, layout) {
            Ok(position) => {
                accepted += 1;
                assert_eq!(read_board(position.to_string().as_bytes(), rules, None), Ok(position));
            }
            Err(BoardError::Parse(error)) => {
                assert!((1..=bytes.len() + 1).contains(&error.line.max(error.column)));
                assert_one_line(&error.message);
            }
            Err(error) => assert_one_line(&error.to_string()),
        }
    }
    assert!(accepted > cases() / 50, "the mutations are too wild to reach the later stages");
}

#[test]
fn any_bytes_give_legal_actions_or_a_short_error() {
    let (mut fuzzer, mut accepted) = (Fuzzer::new(), 0);
    for seed in 0..cases() {
        let start = Position::from_seed(fuzzer.rules(), seed as u64);
        let actions = fuzzer.wander(&mut start.clone());
        let dialect = Dialect::ALL[fuzzer.below(3)];
        let text = write_solution(&start, &actions, dialect).unwrap();
        read_solution(&start, text.as_bytes(), Some(dialect)).unwrap();

        let bytes = fuzzer.mutate(text.as_bytes());
        match read_solution(&start, &bytes, (seed % 2 == 0).then_some(dialect)) {
            Ok(solution) => {
                accepted += 1;
                let mut position = start;
                solution.actions.into_iter().for_each(|action| position.play(action).unwrap());
            }
            Err(SolutionError::Parse(error)) => assert_one_line(&error.message),
            Err(error) => assert_one_line(&error.to_string()),
        }
    }
    assert!(accepted > cases() / 50, "the mutations are too wild to reach the later stages");
}
