weft:
  target: local
  outputs:
    local:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5433') | int }}"
      user: "{{ env_var('PGUSER', 'weft') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: weft
      schema: analytics
      threads: 4
