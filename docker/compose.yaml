# For one machine: security is off, so the ports are published on loopback only.
name: pivots

services:
  elasticsearch:
    image: elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - indexes:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      timeout: 10s
      retries: 30

  kibana:
    image: kibana:8.19.21
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports:
      - 127.0.0.1:5601:5601
    depends_on:
      elasticsearch:
        condition: service_healthy
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:5601/api/status"]
      interval: 10s
      timeout: 10s
      retries: 30

  pivots:
    profiles: [tool]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    volumes:
      - ${PIVOTS_FILES:-..}:/data
      - cache:/cache
    depends_on:
      elasticsearch:
        condition: service_healthy

volumes:
  indexes:
  cache:
