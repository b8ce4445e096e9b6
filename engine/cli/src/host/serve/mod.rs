//! `serve`: the app and this host's monitor from one origin on loopback, and on request `/metrics`.

mod connections;
mod guard;
mod http;
mod routes;

use crate::failure::{Failure, Outcome};
use crate::output;
use numalab_host::agent::Agent;
use numalab_host::root::Root;
use std::convert::identity;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Mutex;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on, at 127.0.0.1. With 0, any free port is used
    #[arg(long, default_value_t = 7654)]
    port: u16,
    /// Also serve /metrics for Prometheus at this address, such as 0.0.0.0:9654. It needs no token
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "127.0.0.1:9654")]
    metrics: Option<SocketAddr>,
    /// Follow this process from the start
    #[arg(long)]
    pid: Option<u32>,
    /// Seconds between readings
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = super::seconds)]
    interval: Duration,
}

fn listen(flag: &str, address: SocketAddr) -> Outcome<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(address).and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = bound.map_err(|error| {
        Failure::Host(format!("cannot listen on {address}: {error}\nChoose another port with {flag}."))
    })?;
    Ok((listener, address))
}

pub fn serve(args: &Args, json: bool) -> Outcome<()> {
    let (listener, address) = listen("--port", (Ipv4Addr::LOCALHOST, args.port).into())?;
    let exporter = args.metrics.map(|address| listen("--metrics", address)).transpose()?;
    let agent = Agent::start(Root::default(), args.interval).map_err(Failure::of_host)?;
    let (token, pid) = (guard::new_token()?, args.pid);
    let name = agent.with(move |monitor| monitor.watch(pid).map(|()| monitor.host.name.clone()))?;

    let user = ["SUDO_USER", "USER"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok())
        .map_or(String::new(), |user| user + "@");
    // The token follows the `#`, which a browser sends to nobody.
    let url = format!("http://{address}/#token={token}");
    let tunnel = format!("ssh -N -L {}:{address} {user}{name}", address.port());
    let metrics = exporter.as_ref().map(|(_, address)| format!("http://{address}/metrics"));
    output::warn(&Vec::<String>::from_iter(routes::APP.is_empty().then(|| routes::NO_APP.into())));
    if json {
        output::line(
            &serde_json::json!({ "url": url, "token": token, "ssh": tunnel, "metrics": metrics }).to_string(),
        )?;
    } else {
        output::line(&format!(
            "To view this from another machine, first run this there:\n  {tunnel}\nThen open:\n  {url}"
        ))?;
        metrics.iter().try_for_each(|url| output::line(&format!("For Prometheus:\n  {url}")))?;
    }

    if let Some((listener, address)) = exporter {
        let (agent, turn) = (agent.clone(), Mutex::new(()));
        let answer = move |request: &http::Request| {
            // Scrapers need no token, so only one at a time may wait in the monitor's queue.
            let _turn = turn.lock();
            routes::metrics(request, &agent, address.ip().is_loopback()).unwrap_or_else(identity)
        };
        std::thread::spawn(move || http::serve(&listener, |_| false, answer));
    }
    let expected = token.clone();
    let served = http::serve(
        &listener,
        move |request| guard::has_token(request, &expected).is_ok(),
        move |request| routes::app_and_api(request, &agent, &token).unwrap_or_else(identity),
    );
    served.map_err(|error| Failure::Host(format!("cannot listen on {address}: {error}")))
}
