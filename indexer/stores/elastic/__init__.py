"""The Elasticsearch store. Each generation is one index, and an alias names the current one."""
