import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  /** Further classes, such as `primary` or `quiet`. */
  look?: string;
}

const classes = (base: string, look?: string) => (look ? `${base} ${look}` : base);

export const Button = ({ look, ...rest }: Props) => (
  <button type="button" className={classes("button", look)} {...rest} />
);

/** A button that reads as a link in the text. */
export const LinkButton = ({ look, ...rest }: Props) => (
  <button type="button" className={classes("link", look)} {...rest} />
);
