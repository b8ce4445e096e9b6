import { setForm } from "../state/forms";
import { Button } from "../ui/Button";
import gpus from "./examples/gpus.txt?raw";
import hugePages from "./examples/huge-pages.txt?raw";
import pinned from "./examples/pinned.txt?raw";

const QUESTIONS = [
  {
    question: "I pinned it. Why is its memory on the other node?",
    commands: ["numactl -H", "taskset -cp PID", "numastat -p PID"],
    example: pinned,
  },
  { question: "Which node and CPUs go with this GPU?", commands: ["nvidia-smi topo -m"], example: gpus },
  { question: "Why is a node full while nothing uses it?", commands: ["numastat -m"], example: hugePages },
];

export function Welcome() {
  return (
    <div className="diagnose-welcome">
      <h1>Diagnose a host from its commands’ output</h1>
      <p className="muted">
        Paste a whole terminal session into the box, prompts included. You get the cause of any NUMA problem,
        the command that fixes it, and the command that undoes the fix. The text is read on this computer and
        sent nowhere.
      </p>
      <ul>
        {QUESTIONS.map(({ question, commands, example }) => (
          <li key={question}>
            <h2>{question}</h2>
            <p className="chips">
              {commands.map((command) => (
                <code key={command}>{command}</code>
              ))}
            </p>
            <Button onClick={() => setForm("diagnose", example)}>See a made-up example</Button>
          </li>
        ))}
      </ul>
      <p className="muted small">
        It also reads lscpu, lstopo, likwid-topology, virsh capabilities, numa_maps, /proc/PID/status,
        /proc/vmstat, the OOM killer’s messages, perf stat, Intel PCM and MLC, and AMD uProf. Paste the same
        command twice to compare before and after.
      </p>
    </div>
  );
}
