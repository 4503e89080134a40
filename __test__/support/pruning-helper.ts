// Another extension: `/goto <call id>` does what /tree does, for a pi in RPC mode.
export default function helper(pi) {
  pi.registerCommand("goto", {
    async handler(callId, ctx) {
      const result = ctx.sessionManager.getEntries().find((entry) => entry.message?.toolCallId === callId);
      await ctx.navigateTree(result.id);
      ctx.ui.notify("moved");
    },
  });
}
