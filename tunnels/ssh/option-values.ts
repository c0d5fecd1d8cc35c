/** The values of ssh options in the form that `ssh -G` prints, keyed by the option's name in lower case. */
export type OptionValues = ReadonlyMap<string, readonly string[]>;
