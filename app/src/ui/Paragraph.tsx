// The engine's prose and commands, as blocks.

import type { ComponentProps } from "react";
import { Command, Prose } from "./Command";

interface Props extends Omit<ComponentProps<"p">, "children"> {
  glossed?: boolean;
}

export const Paragraph = ({ text, glossed, ...rest }: Props & { text: string }) => (
  <p {...rest}>
    <Prose text={text} glossed={glossed} />
  </p>
);

export const Paragraphs = ({ texts, ...rest }: Props & { texts: string[] }) =>
  [...texts.entries()].map(([at, text]) => <Paragraph key={at} text={text} {...rest} />);

export const Commands = ({ texts }: { texts: string[] }) =>
  texts.map((text) => <Command key={text} text={text} />);
