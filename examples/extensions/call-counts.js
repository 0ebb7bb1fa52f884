// An event handler and a slash command: /calls says how often each tool has run.
export default () => {
  const counts = new Map();
  return {
    onEvent(event) {
      if (event.type === "tool_end") counts.set(event.name, (counts.get(event.name) ?? 0) + 1);
    },
    commands: [
      {
        name: "calls",
        description: "Count this session's calls by tool",
        run: () => [...counts].map(([name, count]) => `${name}: ${count}`).join("\n") || "No tool has run.",
      },
    ],
  };
};
