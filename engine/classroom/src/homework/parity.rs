//! Three pieces and their parity: bring back the one that is lost.

use super::{Exercise, Question};
use numalab_base::Random;

const VALUES: usize = 16;

pub fn exercise(random: &mut Random) -> Exercise {
    let [first, second, lost] = [(); 3].map(|()| random.below(VALUES) as u32);
    let (parity, new) = (first ^ second ^ lost, first ^ (1 + random.below(VALUES - 1) as u32));
    let piece = |name: &str, value: u32| format!("{name} = {value} ({value:04b})");
    let question = |text, answer| Question { bits: Some(4), ..Question::new(text, "", answer) };
    Exercise {
        title: "Parity".into(),
        statement: "Servers hold the pieces A, B and C, and a fourth holds P, their exclusive or. C's server has failed. \
                    Later, the client writes A′ in place of A."
            .into(),
        given: vec![piece("A", first), piece("B", second), piece("P", parity), piece("A′", new)],
        questions: vec![
            question("What was C, from 0 to 15?", lost),
            question("What is P after the write, from 0 to 15?", new ^ second ^ lost),
        ],
        worked: vec![
            format!("C = A ⊕ B ⊕ P = {first:04b} ⊕ {second:04b} ⊕ {parity:04b} = {lost:04b}, which is {lost}."),
            format!("The new P = P ⊕ A ⊕ A′ = {parity:04b} ⊕ {first:04b} ⊕ {new:04b} = {0:04b}, which is {0}.", parity ^ first ^ new),
        ],
        scenario: None,
    }
}
