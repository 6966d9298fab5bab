//! Gradient descent on the value network.
//!
//! The forward pass is the network's own, in whole numbers, so what is trained is exactly what
//! plays. The steps are taken on a copy in floats.

use freecell::heuristic::value_network::{
    BIASES, CEILING, COARSE, DENSE_ROWS, FINE, Inputs, OUTPUTS, Row, TABLE_ROWS, ValueNetwork,
    WIDTH, table_shapes,
};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

/// The learner numbers the dense rows after those of the tables.
const ROWS: usize = TABLE_ROWS + DENSE_ROWS;
/// How much of a row's mean squared gradient is kept at each of its steps.
const MEMORY: f32 = 0.995;
/// A row whose gradients stay below this takes smaller steps.
const FLOOR: f32 = 0.01;
const MOMENTUM: f32 = 0.9;
/// Dense and shared rows bear on every sample, so they take smaller steps than a table's own.
const DENSE_RATE: f32 = 0.4;

/// A position, and the chances that the two outputs should give it.
pub struct Sample {
    pub inputs: Inputs,
    pub targets: [f32; 2],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Floats([f32; WIDTH]);

impl Floats {
    const ZERO: Self = Self([0.0; WIDTH]);

    /// The numbers that `row` stands for, with `bits` after the point.
    fn of<Number: Copy + Into<f32>>(row: &Row<Number>, bits: u32) -> Self {
        Self(row.0.map(|value| value.into() / (1 << bits) as f32))
    }

    /// The nearest numbers in fixed point, up to `most` either way.
    fn rounded(&self, bits: u32, most: f32) -> [i16; WIDTH] {
        // Adding 1.5 * 2^23 leaves the nearest whole number in a float's low bits.
        let scaled = |value: f32| (value * (1 << bits) as f32).clamp(-most, most);
        self.0.map(|value| (scaled(value) + 12_582_912.0).to_bits() as i16)
    }

    fn add(&mut self, factor: f32, other: &Self) {
        for (sum, value) in self.0.iter_mut().zip(&other.0) {
            *sum += factor * value;
        }
    }
}

/// The chances that the network's two outputs stand for.
pub fn chances(outputs: [i32; 2]) -> [f32; 2] {
    outputs.map(|output| 1.0 / (1.0 + (-output as f32 / (1 << (2 * FINE)) as f32).exp()))
}

/// A network to start from: flat tables, and small random weights after them.
pub fn untrained(random: &mut Pcg64Mcg) -> ValueNetwork {
    let tables = vec![Row([1; WIDTH]); TABLE_ROWS].try_into().ok().expect("that many rows");
    let row = |_| Row(std::array::from_fn(|_| random.random_range(-100..=100)));
    ValueNetwork { tables, dense: Box::new(std::array::from_fn(row)) }
}

/// A row of weights, with running sums of its gradients and their squares.
#[derive(Clone)]
struct Parameter {
    weights: Floats,
    momentum: Floats,
    squares: Floats,
    steps: f32,
}

impl Parameter {
    /// RMSProp with one scale for the whole row, which suits rows that few samples select.
    fn sparse_step(&mut self, gradient: &Floats, rate: f32) {
        // Eight partial sums vectorise, where one sum of floats may not be reordered.
        let mut partial = [0.0f32; 8];
        for part in gradient.0.as_chunks::<8>().0 {
            partial = std::array::from_fn(|i| partial[i] + part[i] * part[i]);
        }
        let squares = &mut self.squares.0[0];
        *squares = MEMORY * *squares + partial.iter().sum::<f32>() / WIDTH as f32;
        self.steps = MEMORY * self.steps + 1.0;
        self.weights.add(-rate / ((*squares / self.steps).sqrt() + FLOOR), gradient);
    }

    fn adam_step(&mut self, gradient: &Floats, rate: f32) {
        self.steps = MEMORY * self.steps + 1.0;
        for (i, gradient) in gradient.0.into_iter().enumerate() {
            // Without the tiny term, the sums of an unused weight decay to slow subnormal numbers.
            let gradient = gradient + 1e-15;
            let (momentum, squares) = (&mut self.momentum.0[i], &mut self.squares.0[i]);
            *momentum += (1.0 - MOMENTUM) * (gradient - *momentum);
            *squares = MEMORY * *squares + gradient * gradient;
            self.weights.0[i] -= rate * *momentum / ((*squares / self.steps).sqrt() + FLOOR);
        }
    }
}

/// Trains a network.
///
/// While it learns, a table's row is the sum of its own weights and of a *shared* row for each of
/// its coordinates. What one combination learns of "waits for 2" thus reaches all the others.
pub struct Learner {
    pub network: ValueNetwork,
    /// The network's rows, and then the shared ones.
    parameters: Vec<Parameter>,
    gradients: Vec<Floats>,
    /// For each of the network's rows, the shared rows that it adds.
    shared: Vec<Vec<usize>>,
    selected: Vec<bool>,
}

impl Learner {
    pub fn new(network: ValueNetwork) -> Self {
        let (mut shared, mut count) = (Vec::new(), ROWS);
        for shape in table_shapes() {
            let mut rows = vec![Vec::new()];
            for length in shape {
                let extended = |row: &Vec<usize>| {
                    (count..count + length)
                        .map(|last| [&row[..], &[last]].concat())
                        .collect::<Vec<_>>()
                };
                rows = rows.iter().flat_map(extended).collect();
                count += length;
            }
            shared.extend(rows);
        }
        shared.resize(ROWS, Vec::new());
        let [weights, momentum, squares] = [Floats::ZERO; 3];
        let fresh = Parameter { weights, momentum, squares, steps: 0.0 };
        let mut parameters = vec![fresh; count];
        let tables = network.tables.iter().map(|row| Floats::of(row, COARSE));
        let dense = network.dense.iter().map(|row| Floats::of(row, FINE));
        for (parameter, weights) in parameters.iter_mut().zip(tables.chain(dense)) {
            parameter.weights = weights;
        }
        let (gradients, selected) = (vec![Floats::ZERO; count], vec![false; ROWS]);
        Self { network, parameters, gradients, shared, selected }
    }

    /// Adds the gradient of the cross-entropy between the outputs and the targets.
    pub fn learn(&mut self, Sample { inputs, targets }: &Sample) {
        let seen = self.network.forward(inputs);
        let chances = chances(seen.outputs);
        let errors = [chances[0] - targets[0], chances[1] - targets[1]];
        let pooled = seen.pooled.each_ref().map(|row| Floats::of(row, COARSE));
        let hidden = Floats::of(&seen.hidden, FINE);
        let (dense, of_dense) = (&self.parameters[TABLE_ROWS..], &mut self.gradients[TABLE_ROWS..]);

        let mut of_hidden = Floats::ZERO;
        for (output, error) in errors.into_iter().enumerate() {
            of_dense[OUTPUTS + output].add(error, &hidden);
            of_dense[BIASES + 1].0[output] += error;
            of_hidden.add(error, &dense[OUTPUTS + output].weights);
        }
        let mut of_pooled = [Floats::ZERO; 2];
        for unit in (0..WIDTH).filter(|&unit| seen.hidden.0[unit] > 0) {
            of_dense[BIASES].0[unit] += of_hidden.0[unit];
            for pool in 0..2 {
                let row = 2 * unit + pool;
                of_dense[row].add(of_hidden.0[unit], &pooled[pool]);
                of_pooled[pool].add(of_hidden.0[unit], &dense[row].weights);
            }
        }
        for (group, rows) in inputs.groups() {
            let mut of_group = Floats::ZERO;
            for (index, &value) in seen.groups[group].0.iter().enumerate() {
                let one_if = |condition: bool| f32::from(u8::from(condition));
                let of_maximum = of_pooled[1].0[index] * one_if(value == seen.pooled[1].0[index]);
                of_group.0[index] =
                    (of_pooled[0].0[index] + of_maximum) * one_if((0 < value) & (value < CEILING));
            }
            self.add(of_group, &rows);
            for rows in inputs.cards(group) {
                self.add(of_group, &rows);
            }
        }
    }

    fn add(&mut self, gradient: Floats, rows: &[u16]) {
        for &row in rows {
            self.gradients[usize::from(row)].add(1.0, &gradient);
            self.selected[usize::from(row)] = true;
        }
    }

    /// Takes a step against the gradients that were added since the last one.
    pub fn step(&mut self, rate: f32) {
        self.selected[TABLE_ROWS..].fill(true);
        for row in 0..self.parameters.len() {
            if row < ROWS && !std::mem::take(&mut self.selected[row]) {
                continue;
            }
            let gradient = std::mem::replace(&mut self.gradients[row], Floats::ZERO);
            if row < TABLE_ROWS {
                self.parameters[row].sparse_step(&gradient, rate);
            } else {
                self.parameters[row].adam_step(&gradient, rate * DENSE_RATE);
            }
            for &shared in self.shared.get(row).into_iter().flatten() {
                self.gradients[shared].add(1.0, &gradient);
            }
        }
        for (index, row) in self.network.tables.iter_mut().enumerate() {
            let mut weights = self.parameters[index].weights;
            for &shared in &self.shared[index] {
                weights.add(1.0, &self.parameters[shared].weights);
            }
            row.0 = weights.rounded(COARSE, i8::MAX.into()).map(|weight| weight as i8);
        }
        for (row, parameter) in self.network.dense.iter_mut().zip(&self.parameters[TABLE_ROWS..]) {
            row.0 = parameter.weights.rounded(FINE, i16::MAX.into());
        }
    }
}
