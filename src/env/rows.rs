//! One thread's work on some consecutive rows of a batch.

use fearless_simd::Simd;

use super::lanes::{LANES, Lanes};
use super::{Episode, Outputs, Reset, Settings};
use crate::observe::table::Scratch;
use crate::support::cpu;

/// What a batch is to do, with an entry for each row.
#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    /// Reset the rows that have a request, and show all rows.
    Reset(&'a [Option<Reset>]),
    /// Step every row.
    Step(&'a [i64]),
    /// Reset the rows that have ended and show them anew, keeping their reward and end flags.
    /// The outputs must hold the step that has just been taken.
    RestartEnded,
}

pub(super) struct Rows<'a, 'b> {
    pub settings: &'a Settings,
    pub task: Task<'a>,
    pub first_row: usize,
    pub episodes: &'a mut [Episode],
    pub outputs: Outputs<'b>,
}

impl Rows<'_, '_> {
    #[inline(always)]
    pub fn run(self, simd: impl Simd) {
        let Self { settings, task, first_row, episodes, mut outputs } = self;
        let (mut lanes, mut scratch) = (Lanes::default(), Scratch::NEW);
        // Each stage is a short loop over a block of rows. A whole step is one long chain of
        // dependent instructions; in stages, the processor overlaps several rows.
        for (start, episodes) in (first_row..).step_by(LANES).zip(episodes.chunks_mut(LANES)) {
            let mut outputs = outputs.take_front(episodes.len());
            match task {
                Task::Step(actions) => {
                    step(settings, episodes, &actions[start..], &mut lanes, &mut outputs)
                }
                Task::Reset(requests) => {
                    reset(settings, episodes, &requests[start..], &mut outputs)
                }
                Task::RestartEnded => {
                    for (row, episode) in episodes.iter_mut().enumerate() {
                        if outputs.terminated[row] | outputs.truncated[row] != 0 {
                            episode.reset(settings, None, None);
                            outputs.record_start(row, episode);
                            outputs.show(simd, row, std::slice::from_ref(episode), &mut scratch);
                        }
                    }
                    continue;
                }
            }
            outputs.show(simd, 0, episodes, &mut scratch);
        }
    }
}

#[inline(always)]
fn step(
    settings: &Settings,
    episodes: &mut [Episode],
    actions: &[i64],
    lanes: &mut Lanes,
    outputs: &mut Outputs,
) {
    let mut played = [None; LANES];
    if settings.mask_repeats {
        // The histories of a large batch are not in the cache, so they are asked for early.
        episodes.iter().for_each(Episode::prefetch_history);
    }
    for (lane, (episode, &index)) in (0..LANES).zip(episodes.iter_mut().zip(actions)) {
        played[lane] = if episode.has_ended() { None } else { episode.play(index) };
        lanes.load(lane, episode.position().bits());
    }
    lanes.compute(episodes.len(), settings.rules, settings.autoplay);
    for (lane, episode) in (0..LANES).zip(episodes.iter_mut()) {
        match lanes.legal(lane) {
            Some(legal) if played[lane].is_some() => episode.legal = legal,
            _ => played[lane] = episode.settle(settings, played[lane]),
        }
    }
    if settings.mask_repeats {
        for (episode, _) in episodes.iter_mut().zip(played).filter(|(_, played)| played.is_some()) {
            // Asking for a row of the next block pays only where histories crowd the cache.
            cpu::prefetch(std::ptr::from_ref(episode).wrapping_add(LANES));
            episode.mask_repeats();
        }
    }
    outputs.clear_events();
    for (row, (episode, played)) in episodes.iter_mut().zip(played).enumerate() {
        if episode.has_ended() {
            episode.reset(settings, None, None);
            outputs.record_start(row, episode);
            outputs.rewards[row] = 0.0;
        } else {
            outputs.record_step(row, episode.conclude(settings, played));
        }
    }
}

#[inline(always)]
fn reset(
    settings: &Settings,
    episodes: &mut [Episode],
    requests: &[Option<Reset>],
    outputs: &mut Outputs,
) {
    outputs.clear_events();
    outputs.rewards.fill(0.0);
    for (row, (episode, request)) in episodes.iter_mut().zip(requests).enumerate() {
        if let Some(Reset { seed, start }) = request {
            episode.reset(settings, *seed, start.as_deref());
            outputs.record_start(row, episode);
        }
    }
}
