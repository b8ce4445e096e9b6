/** With two decimals, since RAID levels differ by a few per cent. */
export const times = (factor: number) => `${factor.toFixed(factor < 10 ? 2 : 1)}×`;
