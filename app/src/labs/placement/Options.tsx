// "… on [machine] with [page size]".
import { edit } from "../../state/actions";
import type { Picture } from "../../state/session";
import { Select } from "../../ui/Select";
import { MachineChoice } from "../../workbench/MachineChoice";
import { RequestsField } from "./typed/RequestsField";
import { typedText } from "./typed/requests";

function PageSize({ picture: { scenario } }: { picture: Picture }) {
  const perVariant = !scenario.trace && !scenario.page_size;
  return (
    <label>
      {" "}
      with
      <Select
        label="Page size"
        value={scenario.page_size ?? ""}
        disabled={perVariant}
        onChange={(size) => edit({ kind: "set", key: "page_size", value: size || null })}
        options={[
          scenario.trace !== null && { id: "", label: "recorded pages" },
          perVariant && { id: "", label: "each variant’s page size" },
          { id: "4K", label: "4 KiB pages" },
          { id: "2M", label: "2 MiB pages" },
        ]}
      />
    </label>
  );
}

export function Options({ picture }: { picture: Picture }) {
  const typed = typedText(picture);
  if (typed) return <RequestsField text={typed} />;
  return (
    <>
      <MachineChoice picture={picture} />
      <PageSize picture={picture} />
    </>
  );
}
