serve:
  # Anyone who reaches this address and has the token can run code as you.
  host: 127.0.0.1
  # null: 8080, or the next free port. 0: any free port.
  port: null
  # The path under which a proxy shows the pages, whether or not it strips that path.
  path_prefix: /
  # Names that a proxy, or another machine, uses for this server.
  allowed_hosts: []
