// Details of the switch and of a link.

import { setInAll } from "../../../state/actions";
import { useClock } from "../../../state/clock";
import { useCloseUps } from "../../../state/closeUps";
import { laterValues } from "../../../state/document";
import type { Picture } from "../../../state/session";
import { select, useFromNow } from "../../../state/view";
import { LinkButton } from "../../../ui/Button";
import { percent, quantity, shortCount } from "../../../ui/format";
import { Across, type Line, whileRunning } from "../../../workbench/inspector/Across";
import { GoToLinks, OtherDirection } from "../../../workbench/inspector/GoTo";
import { linksAt } from "../../../workbench/inspector/Hardware";
import { KeySetting } from "../../../workbench/KeySetting";
import type { PaneProps } from "../../../workbench/lab";
import { When } from "../../../workbench/PolicyMenu";
import { ratesOf } from "../rack/traffic";
import { linkName, nodeName, SWITCH, serverNode } from "../setup";

export function Links({ picture, node }: { picture: Picture; node: number }) {
  const { diagram } = picture.scenario;
  return <GoToLinks links={linksAt(diagram.links, node)} name={(link) => linkName(diagram, link)} />;
}

export function SwitchDetails({ picture, lane }: PaneProps) {
  const routes = useCloseUps((details) =>
    details[lane.run.id]?.paging?.servers.map(({ route }) => route).join(" "),
  );
  const lines: Line[] = [
    {
      label: "Requests/s",
      read: whileRunning(({ run, frame }) => shortCount(run.node(SWITCH, "requests_per_s")(frame))),
    },
  ];
  return (
    <>
      <p className="muted small">
        A pointer to remote memory is an IPv6 address, so the switch needs only these routes to find a page.
      </p>
      <Across picture={picture} lines={lines} />
      <ul className="routes" aria-label="Routes">
        {routes?.split(" ").map((route, server) => (
          <li key={route} className="spread">
            <code>{route}</code>
            <LinkButton onClick={() => select({ kind: "node", node: serverNode(server) })}>
              {nodeName(serverNode(server))}
            </LinkButton>
          </li>
        ))}
      </ul>
      <Links picture={picture} node={SWITCH} />
    </>
  );
}

const CARGO = [
  ["data", "Data packets/s"],
  ["parity", "Parity packets/s"],
  ["rebuild", "Rebuild packets/s"],
  ["request", "Other packets/s"],
] as const;

function Throttle({ picture, name }: { picture: Picture; name: string }) {
  const fromNow = useFromNow();
  const later = laterValues(picture.scenario.document, name);
  const value = useClock(({ time }) => later.findLast(({ atS }) => fromNow && atS <= time)?.value);
  return <KeySetting picture={picture} name={name} value={value} onChange={(to) => setInAll(name, to)} />;
}

export function LinkDetails({ picture, link }: { picture: Picture; link: number }) {
  const lines: Line[] = [
    { label: "Busy", read: ({ run, frame }) => percent(run.link(link, "busy_pct")(frame)) },
    { label: "Gbit/s", read: ({ run, frame }) => quantity(8 * run.link(link, "bandwidth_gbps")(frame), "") },
    ...CARGO.map(
      ([kind, label]): Line => ({
        label,
        read: ({ run, frame }) => shortCount(ratesOf(run, link)[kind](frame)),
      }),
    ),
  ];
  return (
    <>
      <Across
        picture={picture}
        lines={lines.map(({ label, read }) => ({ label, read: whileRunning(read) }))}
      />
      <OtherDirection link={link ^ 1} />
      <h3>Change its capacity</h3>
      <When />
      {["rack.link_gbps", "rack.round_trip_us"].map((key) => (
        <Throttle key={key} picture={picture} name={key} />
      ))}
    </>
  );
}
