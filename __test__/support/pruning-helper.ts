// Another extension: it edits and labels results by the id of their call, and moves in the tree.
export default function helper(pi) {
  const resultOf = (ctx, callId) =>
    ctx.sessionManager.getEntries().find((entry) => entry.message?.toolCallId === callId);

  pi.on("turn_end", (event, ctx) => {
    const called = (id) => event.toolResults.some((result) => result.toolCallId === id);
    if (called("labelled")) pi.setLabel(resultOf(ctx, "labelled").id, "keep");
    if (!called("edit-now")) return;
    const replacement = { content: "theirs ".repeat(4_000) };
    return {
      entries: [...event.entries, { type: "context_edit", targetId: resultOf(ctx, "foreign").id, replacement }],
    };
  });

  pi.registerCommand("goto", {
    async handler(callId, ctx) {
      await ctx.navigateTree(resultOf(ctx, callId).id);
      ctx.ui.notify("moved");
    },
  });
}
