/**
 * What tbon-native gives to tbon-core: ciphers and sockets that take many datagrams at a time. It serves those two modules
 * and may change with any release.
 */
@NullMarked
package io.tbon.spi;

import org.jspecify.annotations.NullMarked;
