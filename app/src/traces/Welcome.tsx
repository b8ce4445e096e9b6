import { Fragment } from "react";
import { openSample } from "../state/opening";
import { useSession } from "../state/session";
import { Command } from "../ui/Command";
import { OpenButton } from "../workbench/FileInput";

export const useStories = () => useSession((session) => session.samples).filter(({ story }) => story);

export function Welcome() {
  const recordings = useSession((session) => session.catalog?.recording_commands);
  return (
    <main className="page">
      <div className="welcome">
        <h1>Is memory placement your problem?</h1>
        <p className="muted">
          Drop a trace of your program’s memory accesses here. You will see which data and which line of code
          cause remote accesses, and what to change. The file is read in this browser and sent nowhere.
        </p>
        <OpenButton className="button primary">Choose files</OpenButton>
        <h2>Or start with a sample</h2>
        <ul className="stories">
          {useStories().map((sample) => (
            <li key={sample.file}>
              <button type="button" onClick={() => openSample(sample)}>
                <strong>{sample.title}</strong>
                <span>{sample.story}</span>
                <span className="tag">{sample.simulated ? "simulated" : "real program"}</span>
              </button>
            </li>
          ))}
        </ul>
        <h2>Record your own program</h2>
        <p className="muted">
          This records a program on any Linux machine, even a laptop or a VM. It needs no root. Build the
          program with <code>-g</code>, so that the trace can name lines of source code.
        </p>
        <Command text="numalab record -o run.data -- ./app" />
        <p className="muted">
          The trace is enough to start. For advice on a particular server, run these two commands there, and
          drop their files with the trace. Drop the source files too, to see their lines.
        </p>
        <Command text="numactl -H > machine.txt" />
        <Command text="numastat -p PROGRAM > memory.txt" />
        <h2>Or record a whole host</h2>
        <p className="muted">
          Hardware sampling also measures latency. While the host is slow, run the command that suits it.{" "}
          <code>numalab doctor</code> prints the right one for its CPU and kernel.
        </p>
        {recordings?.map(({ hosts, command }) => (
          <Fragment key={hosts}>
            <strong>{hosts}</strong>
            <Command text={command} />
          </Fragment>
        ))}
        <p className="muted">
          The explorer also reads perf script, perf mem report -D, Mitos and any CSV of accesses; counters
          from Intel PCM and perf stat; and machines from hwloc, lscpu and Intel MLC.
        </p>
      </div>
    </main>
  );
}
