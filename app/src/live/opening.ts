import { type Notice, useSession } from "../state/session";
import { readTicks } from "./recording";
import { play } from "./store";

/** `onRead` is called once the file has proved good. */
export async function playRecording(name: string, blob: Blob, onRead?: () => void): Promise<void> {
  const { host, ticks, warnings } = await readTicks(blob);
  const notice: Notice | null =
    warnings.length > 0 ? { kind: "news", title: `Opened ${name}`, lines: warnings } : null;
  play({ kind: "recording", name }, host, ticks);
  onRead?.();
  useSession.setState({ notice });
}
