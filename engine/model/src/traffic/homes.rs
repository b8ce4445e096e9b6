//! Which nodes serve a client's requests.

use std::rc::Rc;

/// Nodes, each with its share of some requests. On a large machine most nodes serve none, and are left out.
pub type Shares = [(usize, f64)];

/// The shares of all parts add up to 1. A node may be in several parts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Homes {
    pub own: Vec<(usize, f64)>,
    /// Data that other clients use too, each with its share of this client's requests. The solver works out
    /// such a part once for all of a node's threads.
    pub shared: Vec<(f64, Rc<Shares>)>,
}

impl Homes {
    pub fn on(node: usize) -> Self {
        Self { own: vec![(node, 1.0)], shared: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let shared = self
            .shared
            .iter()
            .flat_map(|(weight, part)| part.iter().map(move |&(home, share)| (home, weight * share)));
        self.own.iter().copied().chain(shared)
    }

    /// Of the requests that go to such nodes.
    pub fn share_where(&self, is_counted: impl Fn(usize) -> bool) -> f64 {
        self.iter().filter(|&(home, _)| is_counted(home)).fold(0.0, |sum, (_, share)| sum + share)
    }
}

/// From the share of each node in turn.
impl FromIterator<f64> for Homes {
    fn from_iter<I: IntoIterator<Item = f64>>(shares: I) -> Self {
        let own = shares.into_iter().enumerate().filter(|(_, share)| *share != 0.0).collect();
        Self { own, shared: Vec::new() }
    }
}
