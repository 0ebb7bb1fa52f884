/** Runs `make` on first use and keeps its result. `made` tells a clean-up whether there is anything to clean. */
export function lazy<T>(make: () => T): (() => T) & { made?: T } {
  const get: (() => T) & { made?: T } = () => {
    get.made ??= make();
    return get.made;
  };
  return get;
}
