// Everything that differs between pi 1.10 and 0.73. Only this module imports pi at run time, and
// by the old package names, which both versions resolve.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export { DynamicBorder, getAgentDir, getSettingsListTheme } from "@mariozechner/pi-coding-agent";
export { Container, Input, SettingsList, Text, truncateToWidth } from "@mariozechner/pi-tui";

/** Whether another tool, such as a codemode script, made this call and will read its result. */
export function isNestedCall(event: object): boolean {
  return "parentToolCallId" in event && event.parentToolCallId !== undefined;
}

/** 0.73 ignores `context_edit` entries, and lacks the projection that applies them. */
export function supportsContextEdits(ctx: ExtensionContext): boolean {
  return "buildSessionProjection" in ctx.sessionManager;
}
