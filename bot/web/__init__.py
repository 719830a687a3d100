"""What the daemon serves over HTTP. Only `app` imports aiohttp, and only when it is started."""
