// "… [work] with [local memory] on [servers]".
import { range } from "d3";
import { is } from "../../../editor/schema";
import { edit } from "../../../state/actions";
import type { Picture } from "../../../state/session";
import { useField } from "../../../workbench/KeySetting";
import { serverCount } from "../setup";
import { ClientMenu } from "./ClientMenu";
import { WorkMenu } from "./WorkMenu";

function Servers({ picture }: { picture: Picture }) {
  const field = useField(picture, "rack.servers");
  const servers = serverCount(picture.scenario.machine);
  const { min = servers, max = servers } = field && is(field, "number") ? field.shape : {};
  return (
    <label>
      on
      <select
        className="select"
        aria-label="Servers"
        value={servers}
        onChange={(event) => edit({ kind: "set", key: "rack.servers", value: Number(event.target.value) })}
      >
        {range(min, max + 1).map((each) => (
          <option key={each} value={each}>
            {each} servers
          </option>
        ))}
      </select>
    </label>
  );
}

export function Options({ picture }: { picture: Picture }) {
  return (
    <>
      {!picture.scenario.trace && <WorkMenu picture={picture} />}
      <ClientMenu picture={picture} />
      <Servers picture={picture} />
    </>
  );
}
