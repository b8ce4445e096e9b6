// Local memory, threads and the way of seeing, for all variants.
import { extent } from "d3";
import type { Setup } from "../../../engine/generated";
import { edit, setInAll } from "../../../state/actions";
import { useClock } from "../../../state/clock";
import { itemAt } from "../../../state/items";
import type { Picture } from "../../../state/session";
import { useFromNow } from "../../../state/view";
import { bytes, count, percent, plural } from "../../../ui/format";
import { Popover } from "../../../ui/Popover";
import { Slider } from "../../../ui/Slider";
import { KeySetting } from "../../../workbench/KeySetting";
import { When } from "../../../workbench/PolicyMenu";
import { SettingInForce } from "../../../workbench/SettingInForce";
import { overrides, setupAt, useSetup } from "../setup";

const PAGE_BYTES = 4096;
/** With so few pages, frames are counted and not shared out in percent. */
const FEW_PAGES = 100;

const localPct = ({ frames, pages }: Setup) => Math.min(100, (100 * frames) / pages);

function describe(setups: Setup[]): string {
  const span = (read: (setup: Setup) => number) => [...new Set(extent(setups, read).map(count))].join("–");
  const frames = span((setup) => setup.frames);
  const memory = setups.every((setup) => setup.pages < FEW_PAGES || localPct(setup) < 1)
    ? `${frames} frame${frames === "1" ? "" : "s"}`
    : `${span((setup) => Math.round(localPct(setup)))}% local`;
  const threads = span((setup) => setup.threads);
  const blind = setups.every(({ seeing }) => seeing === "faults-only");
  return [memory, threads !== "1" && `${threads} threads`, blind && "sees faults only"]
    .filter(Boolean)
    .join(", ");
}

function MemorySlider({ setup, onChange }: { setup: Setup; onChange: (key: string, value: number) => void }) {
  const { pages, frames, threads } = setup;
  if (pages < FEW_PAGES) {
    const describe = (value: number) => `${plural(value, "frame")} for ${plural(pages, "page")}`;
    return (
      <Slider
        label="Local memory"
        min={threads}
        max={Math.max(pages, frames)}
        value={frames}
        describe={describe}
        onCommit={(value) => onChange("client.frames", value)}
      />
    );
  }
  const share = (value: number) => `${percent(value)} of ${bytes(pages * PAGE_BYTES)}`;
  return (
    <Slider
      label="Local memory"
      min={1}
      max={100}
      value={Math.round(localPct(setup))}
      describe={share}
      onCommit={(value) => onChange("client.local_pct", value)}
    />
  );
}

function Unreached({ picture: { scenario, lanes }, name }: { picture: Picture; name: string }) {
  const labels = lanes
    .filter(({ index }) => overrides(scenario, index, name))
    .map(({ variant }) => `“${variant.label}”`);
  if (labels.length === 0) return null;
  return (
    <p className="small">
      This does not apply to {labels.join(" or ")}, which {labels.length > 1 ? "have their" : "has its"} own
      value. Change it in the pane’s settings.
    </p>
  );
}

function ClientSettings({ picture }: { picture: Picture }) {
  const { scenario, lanes } = picture;
  const lane = lanes.find(({ index }) => !overrides(scenario, index, "client.frames")) ?? itemAt(lanes, 0);
  const setup = useSetup(lane, useFromNow());
  return (
    <div className="settings">
      <When />
      <MemorySlider setup={setup} onChange={setInAll} />
      <KeySetting
        picture={picture}
        name="client.frames"
        value={setup.frames}
        onChange={(value) => setInAll("client.frames", value)}
      />
      <Unreached picture={picture} name="client.frames" />
      <h3 className="from-start">Always from the start</h3>
      {["client.threads", "client.seeing"].map((key) => (
        <SettingInForce key={key} picture={picture} name={key} apply={edit} />
      ))}
    </div>
  );
}

export function ClientMenu({ picture }: { picture: Picture }) {
  const face = useClock(({ time }) => describe(picture.lanes.map((lane) => setupAt(lane, time))));
  return (
    <span className="phrase">
      with
      <Popover label={`Client: ${face}`} className="select" face={face}>
        {() => <ClientSettings picture={picture} />}
      </Popover>
    </span>
  );
}
