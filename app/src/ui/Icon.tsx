import { Button } from "./Button";

const PATHS = {
  play: "M5 3v10l8-5z",
  pause: "M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z",
  stepBack: "M12 4v8L6.5 8zM4 4v8",
  stepForward: "M4 4v8l5.5-4zM12 4v8",
  restart: "M3 8a5 5 0 1 0 1.6-3.7L3 5.8M3 2.5v3.3h3.3",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  zoom: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.3 10.3L14 14M5 7h4M7 5v4",
  power: "M8 2v6M4.8 4.2a5 5 0 1 0 6.4 0",
  check: "M3 8.5l3.2 3.2L13 4.5",
  sliders: "M2 5h6M12 5h2M2 11h2M8 11h6M10 3v4M6 9v4",
  edit: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  sun: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  moon: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  sidebar: "M2 3h12v10H2zM10 3v10",
  table: "M2 3h12v10H2zM2 6.5h12M2 9.8h12M6 3v10",
  projector: "M1.5 3h13M2.5 3v7.5h11V3M8 10.5v2M5.5 14L8 12.5l2.5 1.5",
};

export type IconName = keyof typeof PATHS;

const SOLID: IconName[] = ["play", "pause", "stepBack", "stepForward"];

export function Icon({ name }: { name: IconName }) {
  return (
    <svg
      className="glyph"
      viewBox="0 0 16 16"
      aria-hidden="true"
      fill={SOLID.includes(name) ? "currentColor" : "none"}
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}

export function IconButton({ icon, label, ...rest }: IconButtonProps) {
  return (
    <Button look="quiet icon" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </Button>
  );
}
