// The output of `numalab try` that is on screen.
import { create } from "zustand";
import type { Trial } from "../engine/generated";

export interface OpenedTrial {
  name: string;
  trial: Trial;
}

export const useTrial = create<{ opened?: OpenedTrial }>(() => ({}));
