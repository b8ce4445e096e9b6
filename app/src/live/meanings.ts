// What the figures of a running host mean, for its cards, its tables and its list of counters alike.
import { GLOSSARY } from "../ui/glossary";

export const MEANINGS = {
  allocations: "Pages allocated on this node each second. These are not memory accesses.",
  allocationMisses:
    "Pages that were meant for a node and went to another, usually because the first was full. These are not cache misses.",
  promotions: "Pages that Linux moved up from slower memory, such as CXL.",
  migrations: "Pages that AutoNUMA moved to another node.",
  pageCache: GLOSSARY["page cache"],
  hugetlb: GLOSSARY.hugetlb,
  remoteMemory:
    "The memory that would have to move to be on the nodes where its threads run. Ideally there is none.",
  cpu: "Its CPU use. 100% is one CPU.",
  runsOn: "The nodes where its threads run, by their share of its CPU time.",
  memoryOn: "The nodes that hold its memory. Ideally they are the nodes that it runs on.",
  age: "How long ago its threads and its memory were read. Large processes are read less often.",
};
