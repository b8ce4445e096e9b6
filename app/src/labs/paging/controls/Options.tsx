// "… [work] with [local memory] on [servers]".
import type { Picture } from "../../../state/session";
import { CountChoice } from "../../../workbench/CountChoice";
import { serverCount } from "../setup";
import { ClientMenu } from "./ClientMenu";
import { WorkMenu } from "./WorkMenu";

export function Options({ picture }: { picture: Picture }) {
  return (
    <>
      {!picture.scenario.trace && <WorkMenu picture={picture} />}
      <ClientMenu picture={picture} />
      <CountChoice
        picture={picture}
        name="rack.servers"
        noun="server"
        value={serverCount(picture.scenario.diagram)}
      />
    </>
  );
}
