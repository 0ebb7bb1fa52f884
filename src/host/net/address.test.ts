import fc from "fast-check";
import { expect, test } from "vitest";
import { classOf } from "./address.js";

test.each(
  Object.entries({
    public: "8.8.8.8 172.15.255.255 172.32.0.0 100.128.0.1 2606:4700::1111 64:ff9b::808:808",
    loopback: "127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 ::1 :: ::ffff:7f00:1 ::7f00:1",
    private: "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 fc00::1 fdab::1",
    "link-local": "169.254.0.1 fe80::1 fe80::1%eth0",
    metadata: "169.254.169.254 168.63.129.16 100.100.100.200 fd00:ec2::254 FD00:EC2:0:0:0:0:0:254 ::ffff:a9fe:a9fe",
    reserved: "224.0.0.1 255.255.255.255 192.0.0.192 198.18.0.1 ff02::1 fec0::1 2001::1 64:ff9b:1::1 4000::1",
  }),
)("%s addresses", (kind, addresses) => {
  for (const address of addresses.split(" ")) expect([address, classOf(address)]).toEqual([address, kind]);
});

test("an IPv6 address that carries an IPv4 one has its class", () => {
  const starts = fc.oneof(fc.constantFrom(0x0a00, 0x7f00, 0xa9fe, 0xac10, 0xc0a8), fc.nat(0xffff));
  fc.assert(
    fc.property(starts, fc.nat(0xffff), (high, low) => {
      const hex = `${high.toString(16)}:${low.toString(16)}`;
      const forms = [`::ffff:${hex}`, `::ffff:0:${hex}`, `::${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`];
      const expected = classOf([high >> 8, high & 255, low >> 8, low & 255].join("."));
      expect(forms.map(classOf)).toEqual(forms.map(() => expected));
    }),
  );
});
