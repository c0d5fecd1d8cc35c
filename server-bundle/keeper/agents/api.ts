export interface AgentKeeperApi {
  readonly methods: Record<never, never>;
  readonly attachments: Record<never, never>;
}
