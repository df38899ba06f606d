/** From the mildest to the strictest. Each is a file in policies/presets. */
export const PRESETS = ['default', 'review', 'strict'] as const;
export type Preset = (typeof PRESETS)[number];

/** The layer that no policy can switch off. */
export const SELF_PROTECTION = 'self-protection';

export const POLICY_VERSION = 1;

/** The most that `verify.retries` may be. */
export const MAX_RETRIES = 10;
