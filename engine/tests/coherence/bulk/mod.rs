//! PageRank, the load test and traces.

mod convergence;
mod loads;
mod pagerank;
mod scenarios;
mod support;
mod traces;
