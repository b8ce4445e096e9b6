/** A link rounds its time, which must still count as the moment that it names. */
const SLACK = 1 + 1e-6;

export const hasStarted = (startS: number, time: number) => startS <= time * SLACK;
