//! The quiet window. Ranks that stand still may only be waiting for news that sits behind a stale line, so they
//! count as settled once the last change has had time to travel through both the shares and the sums.

use crate::rack::Rack;
use crate::schemes::Quiescing;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    SharesUnseen,
    Gathering,
    SumsUnseen,
    Whole,
}

#[derive(Clone)]
pub struct Window {
    state: State,
    /// By socket: its quiescences when the unseen values had all been written back.
    marks: Vec<u64>,
    pub quiet_iterations: u32,
}

impl Window {
    /// Empty caches hold nothing stale.
    pub fn new() -> Self {
        Self { state: State::Gathering, marks: Vec::new(), quiet_iterations: 0 }
    }

    pub fn is_whole(&self) -> bool {
        self.state == State::Whole
    }

    pub fn after_scatter(&mut self, rack: &Rack, was_quiet: bool) {
        self.quiet_iterations += 1;
        if !was_quiet {
            self.quiet_iterations = 0;
            self.wait(rack, State::SharesUnseen);
        }
    }

    pub fn before_gather(&mut self, rack: &Rack) {
        if self.state == State::SharesUnseen && self.all_have_quiesced(rack) {
            self.state = State::Gathering;
        }
    }

    pub fn after_gather(&mut self, rack: &Rack) {
        if self.state == State::Gathering {
            self.wait(rack, State::SumsUnseen);
        }
    }

    pub fn before_combine(&mut self, rack: &Rack) {
        if self.state == State::SumsUnseen && self.all_have_quiesced(rack) {
            self.state = State::Whole;
        }
    }

    fn wait(&mut self, rack: &Rack, state: State) {
        self.state = state;
        self.marks = rack.quiescence.domains.iter().map(|domain| domain.quiescences).collect();
    }

    /// A scheme that never quiesces takes its reads to be fresh, rightly or not.
    fn all_have_quiesced(&self, rack: &Rack) -> bool {
        rack.setting().scheme.quiescing == Quiescing::Never
            || rack
                .quiescence
                .domains
                .iter()
                .zip(&self.marks)
                .all(|(domain, &mark)| domain.quiescences > mark)
    }
}
