import "react";

declare module "react" {
  /** An element's style may set CSS variables. */
  interface CSSProperties {
    [variable: `--${string}`]: string | number | undefined;
  }
}
