//! Launch lines for llama.cpp and KTransformers. `docs/explanation/planning.md` names the documents that the flags come from.

use super::llm::Llm;
use crate::plan::candidate::{Candidate, Kind};
use crate::plan::host::Host;
use crate::plan::launch::{Launch, try_line};
use numalab_tuning::{command_line, evict_line};

const FIRST_PORT: usize = 8080;
/// Finds the tokens a second in the output of `llama-bench -o json`.
const METRIC: &str = r#""avg_ts": ([\d.]+)"#;

pub fn launch(llm: &Llm, host: &Host, candidate: &Candidate) -> Launch {
    let (kind, crews) = (candidate.kind, &candidate.layout.crews);
    let has_servers = !candidate.layout.is_one_program;
    let is_on_host = llm.host_bytes() > 0.0;
    let threads =
        |server: usize| if has_servers { crews[server].threads() } else { candidate.layout.threads() };
    if kind == Kind::SplitExperts {
        return ktransformers(llm, threads(0), crews[0].seats.len());
    }
    let numa = match kind {
        Kind::Untuned => "",
        Kind::Split => " --numa distribute",
        Kind::Copies => " --numa mirror",
        _ => " --numa numactl",
    };
    // Both programs take these.
    let common = |name: &str, server: usize| {
        let knows_threads = is_on_host && (host.knows_cpus || llm.threads.is_some());
        let threads = if knows_threads { format!(" --threads {}", threads(server)) } else { String::new() };
        // A mapped file has one copy in the page cache, which all servers would share.
        let loading = if has_servers { " --load-mode none" } else { "" };
        let gpus = match llm.gpu_bytes > 0.0 {
            true if llm.has_experts() && is_on_host => " --n-cpu-moe 999",
            false if !host.gpu_nodes().is_empty() => " --n-gpu-layers 0",
            _ => "",
        };
        format!("{}{threads}{numa}{loading}{gpus}", command_line(&[name, "--model", &llm.model]))
    };
    // Repacking copies the weights out of the file, to the node of the one thread that loads them.
    let (bench_repack, server_repack) =
        if kind == Kind::Split { (" --repack 0", " --no-repack") } else { ("", "") };
    let bench = format!("{}{bench_repack} -p 0 -n 64 -r 1", common("llama-bench", 0));
    let mut launch = Launch::of(host, candidate, 1, |server| {
        let users = llm.users_each(candidate.starts.len().max(1));
        let parallel = if users > 1 { format!(" --parallel {users}") } else { String::new() };
        let port = if has_servers { format!(" --port {}", FIRST_PORT + server) } else { String::new() };
        format!("{}{server_repack}{parallel}{port}", common("llama-server", server))
    });
    let evict = evict_line(&llm.model);
    if kind == Kind::Split {
        launch.commands.insert(0, format!("numactl --localalloc -- {bench}"));
        launch.note("`llama-bench` runs first and only generates tokens, so that each page is first read by the node that will use it. Repeat the first two commands after a reboot, or after you change `--threads`.");
    }
    if kind != Kind::Untuned && is_on_host {
        launch.commands.insert(0, evict.clone());
        launch.note("No policy moves a file that is already in the page cache, so `dd` drops the model from the cache. It does not change the file. First stop any server that uses the model. If the model is split into several files, repeat `dd` for each.");
    }
    match kind {
        Kind::Copies => launch.note("`--numa mirror` is from pull requests to llama.cpp and ik_llama.cpp. KTransformers 0.2 makes the same copies if it is built with `USE_NUMA=1`."),
        Kind::Split if host.machine.nodes.len() > host.nodes().len() => {
            launch.note("llama.cpp also assigns threads to the nodes that have no CPUs. Those threads stay unpinned.");
        }
        _ if has_servers => launch.note("Send each user to one of the ports. With an older llama.cpp, write `--no-mmap` instead of `--load-mode none`. The `numalab try` command times one user on the first server."),
        _ => {}
    }
    if matches!(kind, Kind::Split | Kind::Copies) {
        launch.note("`numalab try` varies only the memory policy. To see the whole gain, also run the `numalab try` command of “No tuning”, and compare the two results.");
    }
    let options = format!("--runs 3 {} ", command_line(&["--prepare", &evict, "--metric", METRIC]));
    launch.try_line = Some(try_line(host, candidate, &options, &format!("{bench} -o json")));
    launch
}

fn ktransformers(llm: &Llm, threads: u32, nodes: usize) -> Launch {
    let weights =
        llm.model.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder });
    let server = command_line(&["--kt-weight-path", weights]);
    let mut launch = Launch::default();
    launch.commands.push(format!(
        "python -m sglang.launch_server --model \"${{MODEL:?must name the model for the GPUs}}\" {server} --kt-method LLAMAFILE --kt-cpuinfer {threads} --kt-threadpool-count {nodes} --kt-num-gpu-experts 0"
    ));
    launch.note("Set `MODEL` to the folder of the model's original weights. `--kt-weight-path` is the folder of the GGUF files.");
    launch.note("KTransformers places its own threads and memory, so do not use `numactl` or `numalab try` with it. Read the tokens per second from the server's log.");
    launch
}
