package io.tbon.perf.tune;

import java.time.Duration;

/**
 * What the model expects of one fanout. It is immutable, so any thread may use it, and it holds no buffer.
 *
 * @param fanout children a broker; 0 is flat
 * @param depth edges between the root and the furthest broker
 * @param fence from when all brokers enter a fence until the last has every value
 * @param boot from when all brokers exist until they know that the tree is ready
 * @param rootLink the part of the fence in which the root sends the values to its children
 */
public record Prediction(int fanout, int depth, Duration fence, Duration boot, Duration rootLink) {}
