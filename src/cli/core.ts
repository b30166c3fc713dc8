// What nearly every verb needs. The build imports this into each of them, so that it becomes one
// chunk and not a dozen: Node takes a millisecond for each file, however small.
import '../client/local-broker';
import './connect';
import './exit-codes';
import './output';
import './program';
import './table';
