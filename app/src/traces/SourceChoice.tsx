import { useExplorer } from "../state/explorer";
import { openSample } from "../state/opening";
import { Select } from "../ui/Select";
import { useStories } from "./Welcome";

/** Switches between what is open, or opens a sample. */
export function SourceChoice() {
  const { recording, counters, counted } = useExplorer();
  const samples = useStories().filter(({ file }) => file !== recording?.trace.name);
  const choose = (value: string) => {
    const sample = samples.find(({ file }) => `sample ${file}` === value);
    if (sample) openSample(sample);
    else useExplorer.setState({ counted: counters.find(({ name }) => `counters ${name}` === value) ?? null });
  };
  return (
    <label>
      Examine
      <Select
        label="File"
        value={counted ? `counters ${counted.name}` : "trace"}
        onChange={choose}
        options={[
          recording !== null && { id: "trace", label: recording.trace.name, group: "Open" },
          ...counters.map(({ name }) => ({ id: `counters ${name}`, label: name, group: "Open" })),
          ...samples.map(({ file, title }) => ({ id: `sample ${file}`, label: title, group: "Samples" })),
        ]}
      />
    </label>
  );
}
