// The explorer's findings and verdict on the last minute, worked out again and again.
import { useEffect, useState } from "react";
import { createWorkerEngine } from "../engine/client";
import type { Finding, Verdict } from "../engine/generated";
import { useCommonBasis } from "../traces/Panel";
import { Confirm } from "../ui/Confirm";
import { Commands } from "../ui/Paragraph";
import { Statement } from "../workbench/Basis";
import { Found } from "./Found";
import { openWindow } from "./feeding";
import { useLive } from "./store";
import { clockTime } from "./wording";

const REST_MS = 15_000;
/** An engine keeps the traces that it has opened, so it is replaced after so many. */
const ROUNDS = 8;

interface Study {
  time: number;
  findings: Finding[];
  verdict: Verdict;
}

/**
 * In an engine of its own, so that the traces which the user has open are not pushed out. A process gets one verdict:
 * if the monitor has judged it, on this host or on the modelled server, the samples only add their findings.
 */
export function SampleFindings({ isAdvised }: { isAdvised: boolean }) {
  const [study, setStudy] = useState<Study>();
  useEffect(() => {
    const engine = createWorkerEngine("labs");
    let [timer, round, isOver]: [ReturnType<typeof setTimeout> | undefined, number, boolean] = [
      undefined,
      0,
      false,
    ];
    const examine = async () => {
      const time = useLive.getState().ticks.at(-1)?.process?.window_to_s ?? 0;
      const text = await openWindow(engine, false);
      const { overview } = await engine.request({ kind: "overview", text });
      const { verdict } = await engine.request({ kind: "verdict", text });
      setStudy({ time, findings: overview.findings, verdict });
    };
    // A lost connection is reported by the page, and the old findings show their time.
    const again = () =>
      examine()
        .catch(() => undefined)
        .then(() => {
          if (isOver || ++round % ROUNDS === 0) engine.close();
          if (!isOver) timer = setTimeout(again, REST_MS);
        });
    timer = setTimeout(again, 2000);
    return () => {
      isOver = true;
      clearTimeout(timer);
      engine.close();
    };
  }, []);
  const bases = useCommonBasis(study?.findings ?? []);
  if (!study || (isAdvised && study.findings.length === 0)) return null;
  return (
    <section aria-label="From the samples">
      <h2>From the samples up to {clockTime(study.time)}</h2>
      {study.findings.map(({ title, text, basis }) => (
        <Found key={title + text} finding={{ title, text, recipes: [] }} mark={bases.mark(basis)} />
      ))}
      {bases.note}
      {!isAdvised && (
        <>
          <Statement text={study.verdict.text} basis="modelled" />
          <Commands texts={study.verdict.commands} />
          <Confirm verdict={study.verdict} />
        </>
      )}
    </section>
  );
}
