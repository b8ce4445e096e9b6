// The chosen process of a one-node host on the modelled server, in words.
import type { Modelled, Outlook } from "../engine/generated";
import { FactList } from "../traces/Panel";
import { Command } from "../ui/Command";
import { percent } from "../ui/format";
import { Paragraph } from "../ui/Paragraph";
import { Basis } from "../workbench/Basis";
import type { Fact } from "../workbench/inspector/Facts";

/** A headline must not change with every tick. */
const about = (pct: number | null) => `about ${10 * Math.round((pct ?? 0) / 10)}%`;

export function outlookHeadline(process: string, { outlook, remote_pct }: Modelled): string {
  const name = `“${process}”`;
  const titles: Record<Outlook, string> = {
    too_few_samples: `${name} makes too few memory accesses now to predict how it would run on two sockets`,
    fits_in_cache: `The data of ${name} fits in the cache, so two sockets would not slow it`,
    one_thread: `${name} has one busy thread, so on two sockets it would stay local`,
    local: `On two sockets, the accesses of ${name} would stay local`,
    shared: `On two sockets, ${name} would be ${about(remote_pct)} remote: its threads share data`,
    misplaced: `On two sockets, ${name} would be ${about(remote_pct)} remote`,
    depends_on_fill: `On two sockets, ${name} would be ${about(remote_pct)} remote if filled by one thread`,
  };
  return titles[outlook];
}

const REASONS: Record<Outlook, string> = {
  too_few_samples: "Hardly any of its latest samples are on data too large for the cache.",
  fits_in_cache:
    "Nearly all of its samples go to data that this host’s cache holds, so placement hardly matters.",
  one_thread: "One thread makes nearly all of its accesses, and Linux keeps a single thread near its memory.",
  local: "Its threads use the memory that they first touched. Leave it as it is.",
  shared:
    "Its threads all use the same data, so much of it is remote on whichever node it is. `numactl --interleave=all` would share the load between the nodes.",
  misplaced:
    "Each thread keeps to its own part of the data, but another thread first touched that part. Let each thread fill what it will use.",
  depends_on_fill:
    "Each thread keeps to its own part of the data. That data was filled before you chose the process, so it is unknown which node it would be on. The picture assumes that one thread filled it.",
};

const WORTH_RECORDING: Outlook[] = ["shared", "misplaced", "depends_on_fill"];

export function ServerOutlook({ name, modelled }: { name: string; modelled: Modelled }) {
  const { outlook, remote_pct, remote_at_best_pct, first_touch_seen_pct } = modelled;
  const figures: Fact[] = [
    ["Remote accesses, as drawn", percent(remote_pct)],
    ["Remote, if each thread fills its part", percent(remote_at_best_pct)],
    ["Memory with a known first touch", percent(first_touch_seen_pct)],
  ];
  return (
    <section aria-label="On the modelled server">
      <h2>
        “{name}” on two sockets <Basis basis="modelled" />
      </h2>
      <Paragraph text={REASONS[outlook]} />
      {WORTH_RECORDING.includes(outlook) && (
        <>
          <FactList facts={figures} />
          <p>
            To learn which line fills the data, record the program from its start, and drop the file here.
          </p>
          <Command text="numalab record -o run.data -- ./app" />
        </>
      )}
    </section>
  );
}
