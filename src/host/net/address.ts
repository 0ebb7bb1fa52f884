import ipaddr from "ipaddr.js";

/** Where clouds hand out credentials. Azure's second address lies in public space. */
const METADATA = [
  ...["169.254.169.254", "169.254.170.2", "168.63.129.16", "100.100.100.200"],
  ...["fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "fd00:c1::a9fe:a9fe", "fd00:a9fe:a9fe::1", "fd00:42::42"],
];

const CLASSES: Record<string, AddressClass> = {
  unicast: "public",
  loopback: "loopback",
  unspecified: "loopback",
  linkLocal: "link-local",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
};

/** The IPv6 ranges that carry an IPv4 address (mapped, translated, compatible, NAT64, 6to4), with its first byte. */
const CARRIERS = { "::ffff:0:0/96": 12, "::ffff:0:0:0/96": 12, "::/96": 12, "64:ff9b::/96": 12, "2002::/16": 2 };

export type AddressClass = "public" | "loopback" | "link-local" | "private" | "metadata" | "reserved";

/** What kind of place an IP address is. One that carries an IPv4 address is what that address is. */
export function classOf(text: string): AddressClass {
  const address = ipaddr.parse(text.replace(/%.*/, ""));
  if (METADATA.includes(address.toString())) return "metadata";
  if (address instanceof ipaddr.IPv6) {
    const isIn = (range: string): boolean => address.match(ipaddr.IPv6.parseCIDR(range));
    const [, at] = Object.entries(CARRIERS).find(([range]) => isIn(range)) ?? [];
    if (at)
      return classOf(
        address
          .toByteArray()
          .slice(at, at + 4)
          .join("."),
      );
    if (address.range() === "unicast" && !isIn("2000::/3")) return "reserved";
  }
  return CLASSES[address.range()] ?? "reserved";
}
