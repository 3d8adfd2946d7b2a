version: "2"
sql:
  - engine: postgresql
    schema: internal/db/migrations
    queries: internal/db/queries
    gen:
      go:
        package: db
        out: internal/db
        sql_package: pgx/v5
        wrap_errors: true
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        query_parameter_limit: 2
        initialisms: [id, url]
        rename: {ids: IDs, user_ids: UserIDs, community_ids: CommunityIDs, pinned_ids: PinnedIDs, category_ids: CategoryIDs,
          notice_ids: NoticeIDs, page_ids: PageIDs, mailed_ids: MailedIDs, handled_ids: HandledIDs, answer_ids: AnswerIDs}
        overrides:
          - {db_type: uuid, go_type: string}
          - {db_type: uuid, nullable: true, go_type: {type: string, pointer: true}}
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {column: audit_entries.details, go_type: {type: "map[string]string"}}
